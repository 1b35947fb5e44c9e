import { LIMITS, type Position, type Report } from "./diagnostics.ts";
import { Scanner, Unreadable } from "./scanner.ts";
import {
  type Attribute,
  type Attributes,
  className,
  type SourceGraph,
  type SourceNode,
} from "./source.ts";

/** The braces of the graph, or of one subgraph. */
interface Scope {
  readonly depth: number;
  readonly own: Attributes;
  readonly nodeDefaults: Attributes;
  readonly edgeDefaults: Attributes;
  readonly members: Set<SourceNode>;
}

/** Gives a graph, or null with the reason in the report. It never throws, whatever the text. */
export function parseDot(source: string, file: string, report: Report): SourceGraph | null {
  try {
    const text = source.replace(/\r\n?/g, "\n");
    return new Parser(new Scanner(text, file)).graph;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    report.error(error.rule, error.at, error.message, error.fix);
    return null;
  }
}

class Parser {
  readonly graph: SourceGraph;
  readonly #scanner: Scanner;

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
    const { at } = scanner;
    if (scanner.name()?.raw.toLowerCase() !== "digraph") {
      throw new Unreadable(
        at,
        "A workflow starts with `digraph`.",
        "Write `digraph Name { … }`, without `strict`.",
      );
    }
    const name = scanner.name()?.value ?? "";
    this.graph = { name, at, attributes: new Map(), nodes: new Map(), edges: [] };
    const empty = {
      nodeDefaults: new Map(),
      edgeDefaults: new Map(),
      members: new Set<SourceNode>(),
    };
    this.#block({ ...empty, depth: 0, own: this.graph.attributes });
    if (!scanner.ended)
      throw scanner.expected("nothing after the graph", "Keep one graph to a file.");
  }

  #block(scope: Scope): void {
    const scanner = this.#scanner;
    if (!scanner.takes("{")) throw scanner.expected("{", "Open the graph's body with {.");
    while (!scanner.takes("}")) if (!scanner.takes(";")) this.#statement(scope);
    scanner.takes(";");
  }

  #statement(scope: Scope): void {
    const scanner = this.#scanner;
    const first = scanner.name();
    if (!first) {
      const fix = scanner.ended
        ? "Close each { with }."
        : "Write a node, an edge `a -> b`, or `subgraph { … }`.";
      throw scanner.expected("a statement or }", fix);
    }
    const keyword = first.raw.toLowerCase();
    if (scanner.takes("=")) scope.own.set(first.value, this.#value(first));
    else if (keyword === "subgraph") this.#subgraph(scope, first.at);
    else if (["graph", "node", "edge"].includes(first.raw) && scanner.sees("[")) {
      this.#defaults(scope, keyword, this.#attributes());
    } else if (scanner.sees("->")) this.#edges(scope, first);
    else if (scanner.sees("--") || scanner.sees(":")) {
      throw scanner.expected(
        "->",
        "A workflow has only directed edges between whole nodes, written `a -> b`.",
      );
    } else {
      const node = this.#mention(scope, first, true);
      for (const [key, attribute] of this.#attributes()) node.attributes.set(key, attribute);
    }
  }

  #subgraph(outer: Scope, at: Position): void {
    if (outer.depth >= LIMITS.depth)
      throw overLimit(at, `Subgraphs nest more than ${LIMITS.depth} deep.`);
    this.#scanner.name();
    const scope: Scope = {
      depth: outer.depth + 1,
      own: new Map(),
      nodeDefaults: new Map(outer.nodeDefaults),
      edgeDefaults: new Map(outer.edgeDefaults),
      members: new Set(),
    };
    this.#block(scope);
    const name = className(scope.own.get("label")?.value ?? "");
    for (const node of scope.members) {
      // A subgraph's defaults hold from its opening brace, wherever in it they are written.
      inherit(node, scope.nodeDefaults);
      if (name && !node.classes.includes(name)) node.classes.push(name);
    }
  }

  #defaults(scope: Scope, keyword: string, attributes: Attributes): void {
    const target = { node: scope.nodeDefaults, edge: scope.edgeDefaults }[keyword] ?? scope.own;
    for (const [key, attribute] of attributes) target.set(key, attribute);
  }

  #edges(scope: Scope, first: Attribute): void {
    const ends = [first];
    while (this.#scanner.takes("->")) {
      const next = this.#scanner.name();
      if (!next)
        throw this.#scanner.expected(
          "a node after ->",
          "Name one node. Write `a -> {b c}` as two edges.",
        );
      ends.push(next);
    }
    const attributes = [...scope.edgeDefaults, ...this.#attributes()];
    ends.forEach((end, index) => {
      const to = this.#mention(scope, end, false).id;
      const from = ends[index - 1];
      if (!from) return;
      const edge = { from: from.value, to, at: from.at, attributes: new Map(attributes) };
      if (this.graph.edges.push(edge) > LIMITS.edges)
        throw overLimit(from.at, "It has more than 100,000 edges.");
    });
  }

  /** A node takes the defaults in force where it is first named, and where it is declared. */
  #mention(scope: Scope, { value: id, at }: Attribute, declares: boolean): SourceNode {
    const { nodes } = this.graph;
    const known = nodes.get(id);
    const node = known ?? { id, at, attributes: new Map(), classes: [], declared: false };
    if (nodes.set(id, node).size > LIMITS.nodes)
      throw overLimit(at, "It has more than 10,000 nodes.");
    if (!known || declares) {
      inherit(node, scope.nodeDefaults);
      scope.members.add(node);
    }
    if (declares && !node.declared) Object.assign(node, { at, declared: true });
    return node;
  }

  #attributes(): Attributes {
    const scanner = this.#scanner;
    const attributes: Attributes = new Map();
    while (scanner.takes("[")) {
      while (!scanner.takes("]")) {
        if (scanner.takes(",") || scanner.takes(";")) continue;
        const key = scanner.name();
        if (!key)
          throw scanner.expected(
            "an attribute or ]",
            'Quote the value before this, and write a quote inside it as \\".',
          );
        if (!scanner.takes("="))
          throw scanner.expected(
            `= after ${key.value}`,
            "Write `key=value`, and quote a value that has spaces.",
          );
        attributes.set(key.value, this.#value(key));
      }
    }
    return attributes;
  }

  #value(key: Attribute): Attribute {
    const value = this.#scanner.value();
    if (!value)
      throw this.#scanner.expected(`a value for ${key.value}`, "Put the value in double quotes.");
    return value;
  }
}

function inherit(node: SourceNode, defaults: Attributes): void {
  for (const [key, attribute] of defaults)
    if (!node.attributes.has(key)) node.attributes.set(key, attribute);
}

function overLimit(at: Position, message: string): Unreadable {
  return new Unreadable(at, message, "That is the limit. Make the workflow smaller.", "limit");
}
