import type { Node } from "../node.ts";
import { declared, leaf, type Shape, shape } from "../shape.ts";
import type { ShapesOf } from "../syntax.ts";
import { attributesOf } from "./tests.ts";

/** Attributes that change nothing about how a test runs. */
const IDLE =
  /^#!?\[((allow|warn|deny|expect|doc|inline|track_caller|must_use|derive|rustfmt)\b|cfg\(test\)\])/;

const CASE = /^#\[(test_)?case\b/;

export function shapes(node: Node, of: ShapesOf): Shape[] | undefined {
  const { type, parts } = node;
  const field = (name: string): Shape[] => of(node.child(name));
  switch (type) {
    case "attribute_item":
    case "inner_attribute_item":
      return IDLE.test(node.text) ? [] : undefined;
    case "visibility_modifier":
    case "mutable_specifier":
    case "empty_statement":
      return [];
    case "source_file":
    case "declaration_list":
    case "block": {
      // An item takes in its own attributes. Those of a statement stay before it.
      const own = new Set(parts.filter(isItem).flatMap(attributesOf));
      const each = (it: Node): Shape[] =>
        isResult(it) ? [shape("leave", it, of(it), "return")] : of(it);
      return [shape("block", node, parts.filter((it) => !own.has(it)).flatMap(each))];
    }
    case "expression_statement":
      return parts[0]?.type === "block" && node.parent?.type === "source_file"
        ? of(...parts).flatMap((it) => it.parts)
        : of(...parts);
    case "parenthesized_expression":
      return of(...parts);
    case "let_declaration":
    case "let_condition":
      return [
        shape("bind", node, [
          ...field("pattern").map(declared),
          ...field("value"),
          ...field("type"),
          ...field("alternative"),
        ]),
      ];
    case "assignment_expression":
      return [shape("bind", node, of(...parts), "=")];
    case "compound_assignment_expr":
      return [shape("update", node, of(...parts), node.child("operator")?.text)];
    case "closure_expression":
      return [
        shape("function", node, [
          shape("parameters", node, of(...(node.child("parameters")?.parts ?? [])).map(declared)),
          ...field("body").map((it) => (it.type === "block" ? it : shape("block", it.node, [it]))),
        ]),
      ];
    case "parameter":
      return [shape("default", node, of(...parts))];
    case "for_expression":
      return [
        shape(type, node, [...field("pattern").map(declared), ...field("value"), ...field("body")]),
      ];
    case "return_expression":
    case "break_expression":
    case "continue_expression":
      return [shape("leave", node, of(...parts), node.children[0]?.text)];
    case "call_expression":
      return [
        shape("call", node, [
          ...field("function"),
          ...of(...(node.child("arguments")?.parts ?? [])),
        ]),
      ];
    case "macro_invocation":
      return [macroOf(node, of)];
    case "token_tree":
      return [shape(type, node, tokensOf(node, of), node.text[0])];
    case "field_expression":
    case "scoped_identifier":
    case "scoped_type_identifier":
      return parts.length < 2
        ? undefined
        : [
            shape(
              "member",
              node,
              parts.flatMap((it, at) => (at === 0 ? of(it) : leaf("word", it))),
            ),
          ];
    case "array_expression":
      return [shape("list", node, of(...parts), node.child("length") ? "repeated" : "")];
    case "shorthand_field_initializer":
      return [
        shape("field_initializer", node, [
          leaf("field_identifier", node),
          leaf(":", node, ":"),
          leaf("name", node),
        ]),
      ];
    case "identifier":
    case "type_identifier": {
      const isVariant = /pattern/.test(node.parent?.type ?? "") && /^[A-Z]/.test(node.text);
      return [leaf(isVariant ? "word" : "name", node)];
    }
    case "string_literal":
    case "raw_string_literal":
    case "char_literal":
      return [leaf("literal", node)];
    case "integer_literal":
    case "float_literal":
      return [leaf("literal", node, node.text.replaceAll("_", ""))];
    default:
      return isItem(node) ? [itemOf(node, of)] : undefined;
  }
}

const isItem = (node: Node): boolean =>
  /_item$|^macro_definition$/.test(node.type) && node.child("name") !== undefined;

/** With a semicolon after it, a function's last expression would be thrown away. */
function isResult(node: Node): boolean {
  const isValue = !/_(statement|declaration|item)$|^return_/.test(node.type);
  return (
    isValue && !!node.parent?.parent?.child("return_type") && node === node.parent.parts.at(-1)
  );
}

function itemOf(node: Node, of: ShapesOf): Shape {
  const attributes = attributesOf(node);
  const cases = of(...attributes.filter(({ text }) => CASE.test(text)));
  const others = of(...attributes.filter(({ text }) => !CASE.test(text)));
  const all =
    cases.length > 0 ? [...others, { ...shape("list", node, cases), grows: true }] : others;
  const value = contentOf(node, of);
  const whole = all.length > 0 ? shape("decorated", attributes[0] ?? node, [...all, value]) : value;
  return shape("bind", node, [declared(leaf("name", node.child("name") ?? node)), whole]);
}

function contentOf(item: Node, of: ShapesOf): Shape {
  const [list, body] = [item.child("parameters"), item.child("body")];
  const rest = item.parts.filter((it) => it.field !== "name" && it !== list && it !== body);
  if (item.type === "mod_item" && body) return shape("suite", item, of(body));
  if (!list || !body) return shape(item.type, item, of(...rest, list, body));
  const parameters = shape("parameters", list, of(...list.parts).map(declared));
  return shape("function", item, [parameters, ...of(body, ...rest)]);
}

/** A macro's input is not parsed, so every token counts but a comma at the end. */
function tokensOf(tree: Node, of: ShapesOf): Shape[] {
  const tokens = tree.children.slice(1, -1).filter(({ isComment }) => !isComment);
  const isTuple =
    tree.parent?.type === "token_tree" &&
    tokens.filter(({ type }) => type === ",").length === 1 &&
    tree.line === tree.endLine;
  if (tokens.at(-1)?.type === "," && !isTuple) tokens.pop();
  return tokens.flatMap((it, at) => {
    const isField = /^(\.|::)$/.test(tokens[at - 1]?.text ?? "") || tokens[at + 1]?.text === ":";
    const isParsed =
      /^token_tree$|_literal$/.test(it.type) || (it.type === "identifier" && !isField);
    return isParsed ? of(it) : leaf("word", it);
  });
}

/** `vec!` is a list. Between items, a macro with braces declares tests, and may declare more. */
function macroOf(node: Node, of: ShapesOf): Shape {
  const [name, tree = node] = [node.child("macro"), node.parts.at(-1)];
  const tokens = tokensOf(tree, of);
  const isAmongItems = !node.closest(({ type }) => type === "block") && tree.text.startsWith("{");
  const isList =
    name?.text === "vec" && !tokens.some(({ type, text }) => type === "word" && text === ";");
  if (!isList && !isAmongItems) return shape("call", node, [...of(name), ...tokens], "!");
  const entries: Shape[][] = [[]];
  for (const token of tokens) {
    const isSeparator = token.type === "word" && /^[,;]$/.test(token.text);
    if (!isSeparator) entries.at(-1)?.push(token);
    if (isSeparator || (!isList && token.type === "token_tree" && token.text === "{"))
      entries.push([]);
  }
  const each = entries.flatMap((it) => (it[0] ? shape("entry", it[0].node, it) : []));
  const list = shape("list", node, each, "vec");
  return isList ? list : shape("call", node, [...of(name), { ...list, grows: true }], "!");
}
