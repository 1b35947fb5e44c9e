import type { Parser } from "web-tree-sitter";
import { packageFile } from "../../files/package-file.ts";
import { Node } from "./node.ts";

let library: Promise<typeof import("web-tree-sitter")> | undefined;
const parsers = new Map<string, Promise<Parser>>();

export interface Tree {
  readonly root: Node;
  /** Some of the text did not fit the grammar. The rest of the tree is still sound. */
  readonly hasError: boolean;
}

/** `grammar` names a file in `dist/grammars`, which is loaded when it is first needed. */
export async function parse(grammar: string, text: string): Promise<Tree> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
  const cursor = tree.walk();
  const copy = (parent: Node | null): Node => {
    const node = new Node(text, parent, {
      type: cursor.nodeType,
      field: cursor.currentFieldName,
      isNamed: cursor.nodeIsNamed,
      start: cursor.startIndex,
      end: cursor.endIndex,
      line: cursor.startPosition.row + 1,
    });
    parent?.children.push(node);
    return node;
  };
  try {
    const root = copy(null);
    for (let node = root; ; ) {
      if (cursor.gotoFirstChild()) {
        node = copy(node);
        continue;
      }
      while (!cursor.gotoNextSibling()) {
        if (!node.parent) return { root, hasError: tree.rootNode.hasError };
        cursor.gotoParent();
        node = node.parent;
      }
      node = copy(node.parent);
    }
  } finally {
    cursor.delete();
    tree.delete();
  }
}

async function load(grammar: string): Promise<Parser> {
  library ??= import("web-tree-sitter").then(async (it) => {
    await it.Parser.init();
    return it;
  });
  const { Language, Parser } = await library;
  const language = await Language.load(packageFile("dist", "grammars", `${grammar}.wasm`));
  return new Parser().setLanguage(language);
}
