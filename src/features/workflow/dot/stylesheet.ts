import type { Report } from "./diagnostics.ts";
import type { NodeKind } from "./graph.ts";
import { KINDS } from "./kinds.ts";
import { writtenAs } from "./reader.ts";
import { type Attribute, type SourceGraph, type SourceNode, within } from "./source.ts";

const PROPERTIES = ["model", "provider", "reasoning_effort", "speed", "backend"];
const SELECTOR = /^(\*|[.#]?[\w.-]+)$/;
const SHAPE = "Write rules such as `.review { model: name; }`.";

interface Rule {
  readonly selector: string;
  readonly property: string;
  readonly attribute: Attribute;
}

/** Gives each model step the properties that it does not set itself, from the strongest rule. */
export function applyStylesheet(
  graph: SourceGraph,
  kinds: Map<string, NodeKind>,
  report: Report,
): void {
  const sheet = graph.attributes.get("model_stylesheet");
  if (!sheet) return;
  const strength = ({ selector }: Rule): number =>
    selector === "*" ? 0 : ".#".indexOf(selector.charAt(0)) + 2;
  const rules = parseRules(sheet, report)
    .reverse()
    .sort((a, b) => strength(b) - strength(a));
  for (const node of graph.nodes.values()) {
    const kind = kinds.get(node.id) ?? "agent";
    if (
      kind !== "agent" &&
      kind !== "prompt" &&
      !(kind === "join" && writtenAs(node.attributes, "prompt"))
    )
      continue;
    const shape = node.attributes.get("shape")?.value ?? KINDS[kind][0];
    const selectors = ["*", shape, `#${node.id}`, ...classesOf(node).map((name) => `.${name}`)];
    for (const { selector, property, attribute } of rules) {
      const applies = selectors.includes(selector) && !writtenAs(node.attributes, property);
      if (applies) node.attributes.set(property, attribute);
    }
  }
}

export function classesOf({ classes, attributes }: SourceNode): string[] {
  const own = attributes.get("class")?.value.split(/[,\s]+/) ?? [];
  return [...new Set([...classes, ...own])].filter(Boolean);
}

function parseRules(sheet: Attribute, report: Report): Rule[] {
  const blocks = sheet.value.replace(/\/\*.*?(\*\/|$)/gs, "").split("}");
  const invalid = (words: string): Rule[] => {
    const first = words.trim().split("\n")[0] ?? "";
    report.error(
      "stylesheet_syntax",
      within(sheet, first),
      `The stylesheet cannot be read at "${first.slice(0, 60)}".`,
      SHAPE,
    );
    return [];
  };
  const rest = blocks.pop() ?? "";
  if (rest.trim()) invalid(rest);

  return blocks.flatMap((block) => {
    const [head = "", body, extra] = block.split("{");
    const selectors = head.split(",").map((it) => it.trim());
    if (body === undefined || extra !== undefined || !selectors.every((it) => SELECTOR.test(it)))
      return invalid(block);
    return body.split(/;|\n(?=\s*\w+\s*:)/).flatMap((declaration) => {
      if (!declaration.trim()) return [];
      const [, name, given] = /^([\w.-]+)\s*[:=]\s*(\S.*)$/s.exec(declaration.trim()) ?? [];
      if (!name || !given) return invalid(declaration);
      const at = within(sheet, declaration.trim());
      const property = name.replace(/^llm_/, "");
      if (!PROPERTIES.includes(property)) {
        report.warn(
          "stylesheet_property",
          at,
          `A stylesheet cannot set ${name}, so it is ignored.`,
          `Set it on the node, or use ${PROPERTIES.join(", ")}.`,
        );
        return [];
      }
      const value = given.replace(/^(["'])(.*)\1$/, "$2");
      return selectors.map((selector) => ({
        selector,
        property,
        attribute: { value, raw: value, at },
      }));
    });
  });
}
