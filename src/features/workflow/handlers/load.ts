import { basename } from "node:path";
import { compile } from "../dot/compile.ts";
import { type Diagnostic, LIMITS, type Position, Report } from "../dot/diagnostics.ts";
import type { Graph, ModelChoice } from "../dot/graph.ts";
import { kindsOf } from "../dot/kinds.ts";
import type { NodeExtras } from "../dot/node-setting.ts";
import { parseDot } from "../dot/parse.ts";
import { writtenAs } from "../dot/reader.ts";
import type { Attribute, Attributes, SourceGraph, SourceNode } from "../dot/source.ts";
import { splice } from "../dot/splice.ts";
import { Files } from "./files.ts";
import { Renderer } from "./renderer.ts";
import { loadSettings, type Settings } from "./settings.ts";
import { Templates, type TemplateValues } from "./templates.ts";

/** Besides prompts, goals and scripts. Older files put templates in all of these. */
const ALSO_RENDERED = [
  "model_stylesheet",
  "label",
  "condition",
  "acp.command",
  "model",
  "provider",
];

export interface LoadOptions {
  readonly userHome: string;
  readonly templateWorker: string;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly goal?: string | undefined;
  readonly choice: Partial<ModelChoice>;
}

export interface Loaded {
  /** The graph or the settings that were named. */
  readonly path: string;
  /** Every file that went into it. */
  readonly files: readonly string[];
  /** Null if there is an error. */
  readonly graph: Graph | null;
  readonly settings: Settings;
  readonly diagnostics: readonly (Diagnostic & { readonly excerpt: string })[];
}

/** Parses, expands imports, inlines files, renders templates, applies the stylesheet and checks. */
export async function loadWorkflow(path: string, options: LoadOptions): Promise<Loaded> {
  const report = new Report();
  const files = new Files(options.userHome);
  const renderer = new Renderer(options.templateWorker);
  try {
    const settings = loadSettings(path, { files, report, inputs: options.inputs });
    const loader = new Loader({
      files,
      report,
      settings,
      options,
      templates: new Templates(files, renderer, report),
    });
    const graph = await loader.main();
    const diagnostics = report.diagnostics.map((it) => ({
      ...it,
      excerpt: files.line(it).slice(0, it.column + 200),
    }));
    return { path, files: files.paths, graph: report.failed ? null : graph, settings, diagnostics };
  } finally {
    await renderer.close();
  }
}

interface Tools {
  readonly files: Files;
  readonly report: Report;
  readonly templates: Templates;
  readonly settings: Settings;
  readonly options: LoadOptions;
}

/** The graphs that lead to this one, outermost first. */
type Trail = readonly string[];

class Loader {
  readonly #tools: Tools;
  /** Over every file that is brought in, since a few small ones can multiply. */
  #nodes = 0;

  constructor(tools: Tools) {
    this.#tools = tools;
  }

  async main(): Promise<Graph | null> {
    const { settings, options, files, report } = this.#tools;
    const file = settings.graphFile;
    if (file === null) return null;
    const at = { file, line: 1, column: 1 };
    const found = files.read(file);
    if ("problem" in found) {
      report.error(
        found.problem.includes("limit") ? "limit" : "unreadable",
        at,
        `${basename(file)} ${found.problem}.`,
        "Name a workflow's graph, its workflow.toml or its folder.",
      );
      return null;
    }
    const source = this.#parse(found.text, file, [file]);
    if (source && settings.goal) source.attributes.set("goal", settings.goal);
    return source && this.#finish(source, [file], { given: options.goal });
  }

  /** Parses a graph, and splices in what it imports. */
  #parse(text: string, file: string, trail: Trail): SourceGraph | null {
    const { report } = this.#tools;
    const source = parseDot(text, file, report);
    if (!source) return null;
    this.#nodes += source.nodes.size;
    if (this.#nodes > LIMITS.nodes) {
      report.error(
        "limit",
        source.at,
        "With its imports and sub-workflows it has more than 10,000 nodes.",
        "That is the limit. Make the workflow smaller.",
      );
      return null;
    }
    for (const node of [...source.nodes.values()]) {
      const name = node.attributes.get("import");
      const imported = name && this.#follow(name, trail, "import_error")?.source;
      const problem = imported && splice(source, node, imported);
      if (name && problem)
        report.error(
          "import_error",
          name.at,
          `${name.value} cannot be imported: ${problem}.`,
          "Correct that file.",
        );
      // What could not be imported has been reported, and is not reported again as a bare node.
      else if (name && !imported)
        node.attributes.set("type", { ...name, value: "conditional" }).delete("import");
    }
    return source;
  }

  #follow(
    name: Attribute,
    trail: Trail,
    rule: string,
  ): { source: SourceGraph | null; trail: Trail } | null {
    const { files, report } = this.#tools;
    if (this.#nodes > LIMITS.nodes) return null;
    const file = files.locateGraph(name.value, name.at.file);
    const found = files.read(file);
    if (trail.includes(file))
      report.error(
        rule,
        name.at,
        `${name.value} leads back to itself.`,
        "Remove one of the references.",
      );
    else if ("problem" in found)
      report.error(
        rule,
        name.at,
        `${name.value} ${found.problem}.`,
        `Put it at ${file}, or correct the name.`,
      );
    else if (!this.#tooDeep(trail, name.at))
      return { source: this.#parse(found.text, file, [...trail, file]), trail: [...trail, file] };
    return null;
  }

  #tooDeep(trail: Trail, at: Position): boolean {
    if (trail.length <= LIMITS.depth) return false;
    this.#tools.report.error(
      "limit",
      at,
      `Imports and sub-workflows nest more than ${LIMITS.depth} deep.`,
      "That is the limit. Flatten some.",
    );
    return true;
  }

  async #finish(
    source: SourceGraph,
    trail: Trail,
    goals: { given?: string | undefined; inherited?: string },
  ): Promise<Graph> {
    const { templates, settings, options, report } = this.#tools;
    const known = {
      inputs: { ...settings.inputs, ...options.inputs },
      vars: { ...settings.vars, ...options.inputs },
    };
    const written = source.attributes.get("goal");
    const own =
      goals.given ?? (written && (await templates.render(templates.inline(written), known)).value);
    const goal = own || goals.inherited || "";
    source.attributes.set("goal", { value: goal, raw: "", at: written?.at ?? source.at });
    const values = { ...known, goal };

    const kinds = kindsOf(source, report);
    const extras = new Map<string, NodeExtras>();
    for (const { attributes } of [source, ...source.edges])
      await this.#renderRest(attributes, values);
    for (const node of source.nodes.values()) {
      await this.#renderRest(node.attributes, values);
      await this.#renderPrompt(node, source, values);
      const script = node.attributes.get(writtenAs(node.attributes, "script") ?? "");
      const child =
        kinds.get(node.id) === "child" ? await this.#child(node, source, { trail, goal }) : null;
      extras.set(node.id, {
        scriptValues: script && (await templates.slots(script, values)),
        child: child ?? undefined,
      });
    }
    const stated = Object.entries(options.choice).filter(([, value]) => value);
    return compile(
      source,
      { extras, runChoice: { ...settings.choice, ...Object.fromEntries(stated) } },
      report,
    );
  }

  async #renderRest(attributes: Attributes, values: TemplateValues): Promise<void> {
    const { templates } = this.#tools;
    for (const [name, attribute] of attributes) {
      if (ALSO_RENDERED.includes(name))
        attributes.set(name, await templates.render(attribute, values));
      if (name === "output_schema") attributes.set(name, templates.inline(attribute));
    }
  }

  /** `$goal` is the older form, and some engines give `$name` for any input or graph attribute. */
  async #renderPrompt(
    { attributes }: SourceNode,
    source: SourceGraph,
    values: TemplateValues,
  ): Promise<void> {
    const { templates } = this.#tools;
    const name = writtenAs(attributes, "prompt") ?? "label";
    const written = attributes.get(name);
    if (!written) return;
    const prompt =
      name === "label" ? written : await templates.render(templates.inline(written), values);
    const value = prompt.value.replace(/\$([a-z_]\w*)/g, (all, key: string) =>
      key !== "goal" && Object.hasOwn(values.inputs, key)
        ? String(values.inputs[key])
        : (source.attributes.get(key)?.value ?? all),
    );
    attributes.set(name, { ...prompt, value });
  }

  async #child(
    node: SourceNode,
    parent: SourceGraph,
    { trail, goal }: { trail: Trail; goal: string },
  ): Promise<Graph | null> {
    const inline = node.attributes.get("stack.child_dot_source");
    const [name] = [node, parent].flatMap(
      ({ attributes }) => attributes.get(writtenAs(attributes, "stack.child_workflow") ?? "") ?? [],
    );
    if (inline) {
      if (this.#tooDeep(trail, inline.at)) return null;
      // Blank lines in front keep its positions true to the file that it stands in.
      const source = this.#parse("\n".repeat(inline.at.line - 1) + inline.value, inline.at.file, [
        ...trail,
        "",
      ]);
      return source && this.#finish(source, [...trail, ""], { inherited: goal });
    }
    if (!name) {
      this.#tools.report.error(
        "child_requires_graph",
        node.at,
        `${node.id} runs a sub-workflow, and names none.`,
        'Add stack.child_workflow="file.dot".',
      );
      return null;
    }
    const found = this.#follow(name, trail, "child_error");
    return found?.source ? this.#finish(found.source, found.trail, { inherited: goal }) : null;
  }
}
