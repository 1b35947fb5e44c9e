import type { Node } from "../node.ts";
import { declared, leaf, type Shape, shape } from "../shape.ts";
import type { ShapesOf } from "../syntax.ts";
import { OUTPUT } from "./assertions.ts";

/** What these are given only words the failure. */
const REPORTS = /^(t|tb|b)\.(Error|Fatal|Log)f?$/;

export function shapes(node: Node, of: ShapesOf): Shape[] | undefined {
  const { type, parts } = node;
  const field = (name: string): Shape[] =>
    of(...node.children.filter((it) => it.field === name && it.isNamed));
  switch (type) {
    case "comment":
      return node.text.startsWith("//go:embed") ? [leaf("literal", node)] : [];
    case "package_clause":
    case "empty_statement":
      return [];
    case "source_file":
      return [shape("block", node, of(...node.children))];
    case "block":
      return [shape("block", node, [...of(...parts), ...outputOf(node)])];
    case "statement_list":
    case "expression_statement":
    case "parenthesized_expression":
    case "literal_element":
    case "var_declaration":
    case "var_spec_list":
    case "type_declaration":
      return of(...parts);
    case "const_declaration":
      return node.text.includes("iota") ? undefined : of(...parts);
    case "expression_list":
      return parts.length === 1 ? of(...parts) : undefined;
    case "short_var_declaration":
      return [shape("bind", node, [...field("left").map(declared), ...field("right")])];
    case "var_spec":
    case "const_spec":
    case "type_spec": {
      const names = field("name").map(declared);
      const target = names.length === 1 ? names : [shape("expression_list", node, names)];
      return [shape("bind", node, [...target, ...field("value"), ...field("type")])];
    }
    case "assignment_statement":
      return [
        shape(
          node.child("operator")?.text === "=" ? "bind" : "update",
          node,
          of(...parts),
          node.child("operator")?.text,
        ),
      ];
    case "inc_statement":
    case "dec_statement":
      return [shape("update", node, of(...parts), type)];
    case "function_declaration":
    case "method_declaration": {
      const name = node.child("name") ?? node;
      const receiver = node.child("receiver")?.parts[0]?.child("type")?.text;
      const whole = receiver ? `${receiver}.${name.text}` : name.text;
      return [shape("bind", node, [declared(leaf("name", name, whole)), functionOf(node, of)])];
    }
    case "func_literal":
      return [functionOf(node, of)];
    case "parameter_declaration": {
      const names = field("name").map(declared);
      return names.length > 0
        ? names.map((it) => shape("default", node, [it, ...field("type")]))
        : undefined;
    }
    case "range_clause":
      return [shape(type, node, [...field("left").map(declared), ...field("right")])];
    case "return_statement":
    case "break_statement":
    case "continue_statement":
    case "goto_statement":
      return [shape("leave", node, of(...parts), node.children[0]?.text)];
    case "call_expression": {
      const callee = node.child("function")?.text ?? "";
      const given = node.child("arguments")?.parts ?? [];
      if (/^(t|tb|b)\.Helper$/.test(callee)) return [];
      if (REPORTS.test(callee)) {
        const [context = "", method = ""] = callee.replace(/f$/, "").split(".");
        return [
          shape("call", node, [
            shape("member", node, [leaf("name", node, context), leaf("word", node, method)]),
          ]),
        ];
      }
      return [
        shape("call", node, [...field("function"), ...field("type_arguments"), ...of(...given)]),
      ];
    }
    case "selector_expression":
    case "qualified_type":
      return [
        shape(
          "member",
          node,
          parts.flatMap((it, at) => (at === 0 ? of(it) : leaf("word", it))),
        ),
      ];
    case "literal_value":
      return [shape("list", node, of(...parts))];
    case "field_declaration_list":
      return [{ ...shape(type, node, of(...parts)), grows: true }];
    case "interface_type":
      return parts.length === 0 ? [leaf("name", node, "any")] : undefined;
    case "identifier": {
      const isKey =
        node.parent?.parent?.type === "keyed_element" &&
        node.parent.parent.parts[0] === node.parent;
      return [leaf(isKey ? "word" : "name", node)];
    }
    case "type_identifier":
    case "package_identifier":
      return [leaf("name", node)];
    case "interpreted_string_literal":
    case "raw_string_literal":
    case "rune_literal":
    case "int_literal":
    case "float_literal":
      return [leaf("literal", node)];
    default:
      return undefined;
  }
}

function functionOf(node: Node, of: ShapesOf): Shape {
  const list = node.child("parameters") ?? node;
  const body = node.child("body");
  return shape("function", node, [
    shape("parameters", list, of(...list.parts)),
    ...(body ? of(body) : [shape("block", node, [])]),
    ...of(node.child("receiver"), node.child("result")),
  ]);
}

/** What an example must print is in the comments that end it, so it must come last to count. */
function outputOf(block: Node): Shape[] {
  if (!block.parent?.child("name")?.text.startsWith("Example")) return [];
  const comments = [...block.walk()].filter(({ isComment }) => isComment);
  const first = comments.findIndex(({ text }) => OUTPUT.test(text));
  if (first < 0) return [];
  const lines = comments.slice(first).map((it) => leaf("literal", it, it.text.trimEnd()));
  const isJoined = lines.every(
    ({ node }, at) => at === 0 || node.line === (lines[at - 1]?.node.endLine ?? 0) + 1,
  );
  return [shape("output", comments[first] ?? block, lines, String(isJoined))];
}
