import type { Node } from "../node.ts";
import { declared, leaf, type Shape, shape, unescaped } from "../shape.ts";
import type { ShapesOf } from "../syntax.ts";

/** A mark that only labels a test. */
const LABEL = /^@(pytest\.)?mark\.(?!usefixtures|parametrize|filterwarnings|skip|xfail|flaky)\w+$/;

/** Asking for one of pytest's own fixtures changes nothing until it is used. */
const BUILT_IN =
  /^(tmp_path(_factory)?|tmpdir|cap(sys|fd|log)|monkeypatch|request|recwarn|mocker|subtests)$/;

const isFunction = ({ type }: Node): boolean => type === "function_definition";

export function shapes(node: Node, of: ShapesOf): Shape[] | undefined {
  const { type, parts } = node;
  const field = (name: string): Shape[] => of(node.child(name));
  switch (type) {
    case "pass_statement":
    case "line_continuation":
      return [];
    case "decorator":
      return LABEL.test(node.text.trim()) ? [] : of(...parts);
    case "type":
      return isInput(node) ? undefined : [];
    case "module":
    case "block":
      return [shape("block", node, of(...parts))];
    case "expression_statement":
      return parts[0]?.type === "string" && parts.length === 1 ? [] : of(...parts);
    case "parenthesized_expression":
      return of(...parts);
    case "assignment":
      return [
        shape("bind", node, [...field("left").map(declared), ...field("right"), ...field("type")]),
      ];
    case "named_expression":
      return [shape("bind", node, [...field("name").map(declared), ...field("value")])];
    case "augmented_assignment":
    case "delete_statement":
      return [shape("update", node, of(...parts), node.child("operator")?.text)];
    case "decorated_definition": {
      const [bind] = field("definition");
      const [name, value] = bind?.parts ?? [];
      const decorators = of(...parts.filter((it) => it.type === "decorator"));
      if (!bind || !name || !value || decorators.length === 0) return bind ? [bind] : undefined;
      return [shape("bind", bind.node, [name, shape("decorated", node, [...decorators, value])])];
    }
    case "function_definition":
      return [shape("bind", node, [...field("name").map(declared), functionOf(node, of)])];
    case "class_definition": {
      const bases = of(
        ...(node.child("superclasses")?.parts ?? []).filter(({ text }) => text !== "object"),
      );
      const isSuite = bases.length === 0 && node.child("name")?.text.startsWith("Test");
      const value = shape(isSuite ? "suite" : "class", node, [...bases, ...field("body")], "self.");
      return [shape("bind", node, [...field("name").map(declared), value])];
    }
    case "lambda":
      return [
        shape("function", node, [
          shape("parameters", node, of(...(node.child("parameters")?.parts ?? [])).map(declared)),
          shape("block", node, [shape("leave", node, field("body"), "return")]),
        ]),
      ];
    case "typed_parameter": {
      const all = of(...parts);
      return all.length > 1 ? [shape("default", node, all, "typed")] : all;
    }
    case "default_parameter":
    case "typed_default_parameter":
      return [shape("default", node, of(...parts))];
    case "for_statement":
    case "for_in_clause":
      return [
        shape(
          type,
          node,
          node.children.flatMap((it) => (it.field === "left" ? of(it).map(declared) : of(it))),
        ),
      ];
    case "as_pattern_target":
      return of(...parts).map(declared);
    case "try_statement": {
      const [, after, ...more] = parts;
      const isPlain = after?.type === "finally_clause" && more.length === 0;
      if (!isPlain || /\b(return|break|continue)\b/.test(after.text)) return undefined;
      return of(parts[0], ...after.parts).flatMap((it) => it.parts);
    }
    case "return_statement":
    case "break_statement":
    case "continue_statement":
      return [shape("leave", node, of(...parts), node.children[0]?.text)];
    case "await":
      return [shape("await", node, of(...parts))];
    case "assert_statement":
      return [shape("call", node, [leaf("name", node, "assert"), ...of(parts[0])])];
    case "call": {
      const given = node.child("arguments");
      return [
        shape("call", node, [
          ...field("function"),
          ...of(...(given?.type === "argument_list" ? given.parts : [given])),
        ]),
      ];
    }
    case "attribute":
      return [shape("member", node, of(...parts))];
    case "list":
      return [shape("list", node, of(...parts))];
    case "tuple":
    case "expression_list":
    case "pattern_list":
    case "tuple_pattern":
      return [shape("list", node, of(...parts), "tuple")];
    case "identifier": {
      const isWord =
        node.field === "attribute" ||
        (node.field === "name" && node.parent?.type === "keyword_argument");
      return [leaf(isWord ? "word" : "name", node)];
    }
    case "string":
      return [stringOf(node, of)];
    case "concatenated_string": {
      const all = of(...parts);
      const isPlain = all.every((it) => it.type === "literal" && it.text.startsWith('"'));
      return isPlain
        ? [leaf("literal", node, `"${all.map(({ text }) => text.slice(1)).join("")}`)]
        : undefined;
    }
    case "format_specifier":
      return [leaf("literal", node)];
    case "integer":
    case "float":
      return [leaf("literal", node, node.text.replaceAll("_", "").toLowerCase())];
    default:
      return undefined;
  }
}

/** Libraries read the types of a class's fields, and of a function that a test hands to them. */
function isInput({ parent, field }: Node): boolean {
  if (!parent || field === null) return true;
  const owner = parent.closest((it) => isFunction(it) || it.type === "class_definition");
  if (parent.type === "assignment") return owner?.type === "class_definition";
  return !isFunction(parent) && owner?.closest(isFunction) !== undefined;
}

/** pytest fills the parameters of a test or a fixture by name, so those are not its to rename. */
function functionOf(node: Node, of: ShapesOf): Shape {
  const list = node.child("parameters") ?? node;
  const decorators = node.parent?.parts.filter(({ type }) => type === "decorator") ?? [];
  const isFilled =
    !!node.child("name")?.text.startsWith("test") ||
    decorators.some(({ text }) => text.includes("fixture"));
  const given = of(...list.parts)
    .filter(({ text }) => !isFilled || text !== "self")
    .map((it) => (isFilled && !BUILT_IN.test(it.text) ? it : declared(it)));
  const parameters = shape("parameters", list, given, isFilled ? "by name" : "");
  return shape(
    "function",
    node,
    [parameters, ...of(node.child("body"))],
    node.children[0]?.type === "async" ? "async" : "",
  );
}

function stringOf(node: Node, of: ShapesOf): Shape {
  const [start, ...rest] = node.parts;
  const prefix = start?.text.toLowerCase() ?? "";
  const contentOf = (text: string): string =>
    unescaped(prefix.includes("r") ? text.replaceAll("\\", "\\\\") : text);
  const pieces = rest.filter(({ type }) => type !== "string_end");
  if (pieces.some(({ type }) => type === "interpolation"))
    return shape(
      "template",
      node,
      pieces.flatMap((it) =>
        it.type === "interpolation" ? of(it) : leaf("literal", it, contentOf(it.text)),
      ),
    );
  const content = contentOf(node.text.slice(prefix.length, -(rest.at(-1)?.text.length ?? 0)));
  const kind = prefix.includes("b") ? "b" : prefix.includes("f") && /[{}]/.test(content) ? "f" : "";
  return leaf("literal", node, `${kind}"${content}`);
}
