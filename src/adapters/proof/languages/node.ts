/** One node of a syntax tree. It is a plain copy of the parser's, so nothing has to be freed. */
export class Node {
  readonly children: Node[] = [];
  readonly type: string;
  /** What it is to its parent, such as `condition`. */
  readonly field: string | null;
  /** False for punctuation and keywords, whose type is their text. */
  readonly isNamed: boolean;
  /** Indexes into the file's text. */
  readonly start: number;
  readonly end: number;
  /** Counted from 1. */
  readonly line: number;
  readonly parent: Node | null;
  readonly #source: string;

  constructor(
    source: string,
    parent: Node | null,
    facts: Pick<Node, "type" | "field" | "isNamed" | "start" | "end" | "line">,
  ) {
    this.#source = source;
    this.parent = parent;
    this.type = facts.type;
    this.field = facts.field;
    this.isNamed = facts.isNamed;
    this.start = facts.start;
    this.end = facts.end;
    this.line = facts.line;
  }

  get text(): string {
    return this.#source.slice(this.start, this.end);
  }

  get endLine(): number {
    return this.line + this.text.trimEnd().split("\n").length - 1;
  }

  get isComment(): boolean {
    return this.type.endsWith("comment");
  }

  /** Its children without punctuation, keywords and comments. */
  get parts(): Node[] {
    return this.children.filter((it) => it.isNamed && !it.isComment);
  }

  child(field: string): Node | undefined {
    return this.children.find((it) => it.field === field);
  }

  /** Itself and all under it, in the order of the text. A node that `skips` accepts is left out whole. */
  *walk(skips?: (node: Node) => boolean): Generator<Node> {
    const due: Node[] = [this];
    for (let node = due.pop(); node; node = due.pop()) {
      if (skips?.(node)) continue;
      yield node;
      for (const child of node.children.toReversed()) due.push(child);
    }
  }

  /** The nearest node around it that `matches` accepts. */
  closest(matches: (node: Node) => boolean): Node | undefined {
    for (let node = this.parent; node; node = node.parent) if (matches(node)) return node;
    return undefined;
  }
}
