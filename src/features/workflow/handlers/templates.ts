import type { Remedy } from "../../../kernel/remedy.ts";
import { giveInput, LIMITS, type Report } from "../dot/diagnostics.ts";
import { scriptExpressions } from "../dot/script.ts";
import { type Attribute, within } from "../dot/source.ts";
import type { Files } from "./files.ts";
import { pastedFix } from "./layer.ts";
import type { Renderer } from "./renderer.ts";

const TAG = /\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}/gs;
const RAW = /\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}/gs;
const INCLUDE = /(\{%-?\s*(?:include|import|from|extends)\s+)(["'])(.+?)\2/g;

export interface TemplateValues {
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly vars: Readonly<Record<string, unknown>>;
  /** Left out while the goal itself is rendered. */
  readonly goal?: string;
}

/** Brings `@file` references and templates to their final text, reporting what it cannot. */
export class Templates {
  readonly #files: Files;
  readonly #renderer: Renderer;
  readonly #report: Report;

  constructor(files: Files, renderer: Renderer, report: Report) {
    this.#files = files;
    this.#renderer = renderer;
    this.#report = report;
  }

  /** A value that is a file's name after `@` becomes that file, and takes its positions from it. */
  inline(attribute: Attribute): Attribute {
    const name = /^@(\S[^\n]*)$/.exec(attribute.value.trim())?.[1];
    // A prompt may well begin by addressing someone.
    if (!name || (/\s/.test(name) && !/\.\w+$/.test(name))) return attribute;
    const file = this.#files.locate(name, attribute.at.file);
    const found = this.#files.read(file);
    if ("text" in found)
      return { value: found.text, raw: found.text, at: { file, line: 1, column: 1 } };
    this.#report.error(
      "unresolved_file_ref",
      attribute.at,
      `${name} ${found.problem}.`,
      `Put it at ${file}, or correct the name.`,
    );
    return attribute;
  }

  async render(attribute: Attribute, values: TemplateValues): Promise<Attribute> {
    if (!/\{[{%]/.test(attribute.value)) return attribute;
    const includes: Record<string, string> = {};
    const main = this.#prepare(attribute, values, { includes, trail: [], names: new Map() });
    if (main === null) return attribute;
    const rendered = await this.#renderer.render({ main, includes, values });
    if ("text" in rendered) return { ...attribute, value: rendered.text };
    if ("runaway" in rendered) {
      this.#report.error(
        "limit",
        attribute.at,
        `This template was stopped: ${rendered.runaway}.`,
        "Make it smaller.",
      );
      return attribute;
    }
    // Attractor has no templates, so braces there may be plain text.
    const meant = /\{[{%][^}]*\b(goal|inputs|vars|include)\b/.test(attribute.value);
    const fix =
      pastedFix(attribute.value.match(TAG)?.join() ?? "") ??
      "Correct it, or put braces that are plain text between {% raw %} and {% endraw %}.";
    const message = `This is no valid template (${rendered.error})${meant ? "" : ", so it is used as it stands"}.`;
    this.#report[meant ? "error" : "warn"]("template_syntax", attribute.at, message, fix);
    return attribute;
  }

  /** The value of each slot in a script. */
  async slots(script: Attribute, values: TemplateValues): Promise<string[]> {
    const filled: string[] = [];
    for (const expression of scriptExpressions(script.value)) {
      const at = within(script, expression);
      if (/^(env|secrets)\b/.test(expression)) {
        this.#report.error(
          "template_secret",
          at,
          `A script cannot be given ${expression}.`,
          "Read the variable in the script itself, as $NAME.",
        );
      }
      filled.push(
        (await this.render({ value: `{{ ${expression} }}`, raw: expression, at }, values)).value,
      );
    }
    return filled;
  }

  /** Checks a template's names and gathers what it includes. Null if it cannot be rendered. */
  #prepare(
    attribute: Attribute,
    values: TemplateValues,
    nest: {
      includes: Record<string, string>;
      trail: readonly string[];
      names: Map<string, string>;
    },
  ): string | null {
    this.#checkNames(attribute, values);
    let whole = true;
    const source = attribute.value.replace(
      INCLUDE,
      (all, lead: string, _quote: string, name: string) => {
        const file = this.#files.locate(name, attribute.at.file);
        const found = this.#files.read(file);
        const nested = nest.trail.includes(file) || nest.trail.length >= LIMITS.depth;
        if ("problem" in found || nested) {
          const problem =
            "problem" in found
              ? found.problem
              : `includes itself, or nests more than ${LIMITS.depth} deep`;
          this.#report.error(
            "template_include",
            within(attribute, name),
            `The included template ${name} ${problem}.`,
            `Correct the name, or ${file}.`,
          );
          whole = false;
          return all;
        }
        // Each gets a name of no type, so that none is escaped as HTML or JSON.
        const known = nest.names.get(file);
        const alias = known ?? `include${nest.names.size}`;
        if (!known) {
          nest.names.set(file, alias);
          const included = { value: found.text, raw: found.text, at: { file, line: 1, column: 1 } };
          const text = this.#prepare(included, values, { ...nest, trail: [...nest.trail, file] });
          if (text === null) whole = false;
          else nest.includes[alias] = text;
        }
        return `${lead}"${alias}"`;
      },
    );
    return whole ? source : null;
  }

  #checkNames(attribute: Attribute, values: TemplateValues): void {
    const text = attribute.value.replace(RAW, "");
    const defines = /\{%-?\s*(set|for|macro|with|import|from)\b/.test(text);
    const undefinedName = (name: string, fix: string, ...remedies: Remedy[]): void =>
      this.#report.warn(
        "template_undefined_variable",
        within(attribute, name),
        `${name} has no value.`,
        fix,
        ...remedies,
      );
    for (const [tag] of text.matchAll(TAG)) {
      if (/\bdefault\b|\b(un)?defined\b|\bor\b|^\{%-?\s*(el)?if\b/.test(tag)) continue;
      for (const [name, group, key = ""] of tag.matchAll(/\b(inputs|vars)\.(\w+)/g)) {
        const guarded = new RegExp(`\\{%-?\\s*(el)?if\\b[^%]*${group}\\.${key}\\b`).test(text);
        if (guarded || Object.hasOwn(group === "vars" ? values.vars : values.inputs, key)) continue;
        undefinedName(name, ...giveInput(key));
      }
      const [, bare, root] = /^\{\{-?\s*(([A-Za-z_]\w*)[\w.]*)\s*(?:\||-?\}\})/.exec(tag) ?? [];
      if (root === "goal" && values.goal === undefined) {
        this.#report.error(
          "goal_self_reference",
          within(attribute, tag),
          "The goal refers to itself.",
          "Use {{ inputs.NAME }} in it instead.",
        );
      } else if (
        bare &&
        !defines &&
        !/^(goal|inputs|vars|true|false|none|loop)$/.test(root ?? "")
      ) {
        undefinedName(
          bare,
          "A template sees only goal, inputs.NAME and vars.NAME. Put plain braces between {% raw %} and {% endraw %}.",
        );
      }
    }
  }
}
