import type { Node } from "../node.ts";
import { declared, leaf, type Shape, shape, unescaped } from "../shape.ts";
import type { ShapesOf } from "../syntax.ts";
import { isTest } from "./tests.ts";

const SUITE = /^(x?describe|suite|context|test\.describe)(\.(only|skip))?$/;

/** With these, a type is what is being tested. */
const OF_TYPES = /expect|assert/i;

/** What an arrow function loses nothing by not returning. */
const RETURNS_NOTHING =
  /^(assert|expect)\b(?!.*\b(resolves|[rR]ejects|doesNotReject|poll|eventually)\b)/s;

export function shapes(node: Node, of: ShapesOf): Shape[] | undefined {
  const { type, parts } = node;
  const field = (name: string): Shape[] => of(node.child(name));
  switch (type) {
    case "type_annotation":
    case "type_parameters":
    case "accessibility_modifier":
    case "empty_statement":
      return [];
    case "type_arguments":
      return OF_TYPES.test(node.parent?.child("function")?.text ?? "") ? undefined : [];
    case "program":
    case "statement_block":
    case "class_body":
      return [shape("block", node, of(...parts))];
    case "expression_statement":
      return parts[0]?.type === "string" ? [] : of(...parts);
    case "parenthesized_expression":
    case "as_expression":
    case "non_null_expression":
      return of(parts[0]);
    case "export_statement":
      return node.child("declaration") ? of(...parts) : undefined;
    case "export_clause":
      return [{ ...shape("list", node, of(...parts)), grows: true }];
    case "lexical_declaration":
    case "variable_declaration":
      return of(...parts.filter((it) => it.child("value")));
    case "variable_declarator":
      return [shape("bind", node, [...field("name").map(declared), ...field("value")])];
    case "assignment_expression": {
      const grows = node.child("left")?.text === "module.exports";
      const value = field("right").map((it) => (grows ? { ...it, grows } : it));
      return [shape("bind", node, [...field("left"), ...value])];
    }
    case "augmented_assignment_expression":
    case "update_expression":
      return [shape("update", node, of(...parts), node.children.map((it) => it.type).join())];
    case "unary_expression":
      return node.child("operator")?.text === "delete"
        ? [shape("update", node, of(...parts))]
        : undefined;
    case "function_declaration":
    case "generator_function_declaration":
    case "method_definition":
      return [defined(node, functionOf(node, of))];
    case "class_declaration":
    case "type_alias_declaration":
    case "interface_declaration":
      return [defined(node, shape(type, node, of(...parts.filter((it) => it.field !== "name"))))];
    case "arrow_function":
    case "function_expression":
    case "generator_function":
      return [functionOf(node, of)];
    case "required_parameter":
    case "optional_parameter":
      return node.child("value") ? [shape("default", node, of(...parts))] : of(...parts);
    case "assignment_pattern":
    case "object_assignment_pattern":
      return [shape("default", node, of(...parts))];
    case "for_in_statement": {
      const each = node.children.flatMap((it) => {
        if (it.field === "left") return of(it).map(declared);
        return it.field === "kind" ? [] : it.field === "body" ? blockOf(it, of) : of(it);
      });
      return [shape(type, node, each)];
    }
    case "if_statement":
      return [
        shape(type, node, [
          ...field("condition"),
          blockOf(node.child("consequence") ?? node, of),
          ...field("alternative"),
        ]),
      ];
    case "try_statement": {
      const after = node.child("finalizer")?.child("body");
      if (node.child("handler") || /\b(return|break|continue)\b/.test(after?.text ?? ""))
        return undefined;
      return of(node.child("body"), after).flatMap((it) => it.parts);
    }
    case "return_statement":
    case "break_statement":
    case "continue_statement":
      return [shape("leave", node, of(...parts), node.children[0]?.text)];
    case "await_expression":
      return parts[0] && isTest(parts[0]) ? of(parts[0]) : [shape("await", node, of(...parts))];
    case "call_expression":
      return [callOf(node, of)];
    case "member_expression": {
      const both = [...field("object"), ...field("property")];
      return both.length < 2
        ? both
        : [shape("member", node, both, node.child("optional_chain")?.text)];
    }
    case "subscript_expression": {
      const index = node.child("index");
      const isWord =
        index?.type === "string" &&
        /^\w+$/.test(index.text.slice(1, -1)) &&
        !node.child("optional_chain");
      return isWord
        ? [
            shape("member", node, [
              ...field("object"),
              leaf("word", index, index.text.slice(1, -1)),
            ]),
          ]
        : undefined;
    }
    case "array":
      return [
        shape(
          "list",
          node,
          node.children.flatMap((it, at) => (isHole(node, at) ? leaf("hole", it) : of(it))),
        ),
      ];
    case "pair":
    case "pair_pattern": {
      const key = field("key").map((it) =>
        it.type === "literal" ? leaf("word", it.node, it.text.replace(/^"/, "")) : it,
      );
      return [shape("pair", node, [...key, ...field("value")])];
    }
    case "shorthand_property_identifier":
    case "shorthand_property_identifier_pattern":
      return [shape("pair", node, [leaf("word", node), leaf("name", node)])];
    case "identifier":
    case "type_identifier":
      return [leaf("name", node)];
    // Mocha's tests share what they keep in it, as Python's do.
    case "this":
      return [leaf("name", node, "self")];
    case "property_identifier":
      return [leaf("word", node)];
    case "template_string":
      if (parts.some((it) => it.type === "template_substitution")) return undefined;
      return [leaf("literal", node, `"${unescaped(node.text.slice(1, -1))}`)];
    case "string":
      return [leaf("literal", node, `"${unescaped(node.text.slice(1, -1))}`)];
    case "number":
      return [leaf("literal", node, node.text.replaceAll("_", "").toLowerCase())];
    case "jsx_text":
      return node.text.trim() === "" && node.text.includes("\n")
        ? []
        : [leaf("literal", node, node.text.replace(/\s*\n\s*/g, " "))];
    default:
      return undefined;
  }
}

const isHole = ({ children }: Node, at: number): boolean =>
  children[at]?.type === "," && /^[[,]$/.test(children[at - 1]?.type ?? "");

function defined(node: Node, value: Shape): Shape {
  return shape("bind", node, [declared(leaf("name", node.child("name") ?? node)), value]);
}

function blockOf(node: Node, of: ShapesOf): Shape {
  const all = of(node);
  return all[0]?.type === "block" ? all[0] : shape("block", node, all);
}

function functionOf(node: Node, of: ShapesOf): Shape {
  const given = node.child("parameters")?.parts ?? [node.child("parameter")];
  const parameters = shape(
    "parameters",
    node.child("parameters") ?? node,
    of(...given).map(declared),
  );
  const body = node.child("body") ?? node;
  const isStatement =
    body.type === "statement_block" || isTest(body) || RETURNS_NOTHING.test(body.text);
  const block = isStatement
    ? blockOf(body, of)
    : shape("block", body, [shape("leave", body, of(body), "return")]);
  const isOfTest = !!node.parent?.parent && isTest(node.parent.parent);
  const kinds = node.children.filter(
    ({ type }) => /^(\*|get|set|static)$/.test(type) || (type === "async" && !isOfTest),
  );
  return shape("function", node, [parameters, block], kinds.map(({ type }) => type).join());
}

/** A test or a suite is the same under another title. */
function callOf(node: Node, of: ShapesOf): Shape {
  const callee = node.child("function");
  const list = node.child("arguments");
  const given = list?.type === "arguments" ? list.parts : [list];
  const name = callee?.text ?? "";
  // `it` and `test` are one thing under two names, and so are `describe` and `suite`.
  const runner = (key: string): Shape[] =>
    callee ? [{ ...leaf("name", callee, name.split(".")[0]), key }] : [];
  const isTitled = given.length > 1 && /string/.test(given[0]?.type ?? "");
  if (isTitled && given.length === 2 && SUITE.test(name)) {
    const body = given[1]?.child("body");
    if (body) return shape("suite", node, [...runner("suite"), blockOf(body, of)]);
  }
  if (callee && /^((\w?t\.)?plan|expect\.assertions)$/.test(name) && given[0]?.type === "number")
    return shape("call", node, [...of(callee), leaf("count", given[0])]);
  const declares = isTitled && (isTest(node) || name.startsWith("describe."));
  const called =
    declares && /^(x?it|x?test)(\.(only|skip))?$/.test(name) ? runner("test") : of(callee);
  const rest = of(node.child("type_arguments"), ...given.slice(declares ? 1 : 0));
  const text = node.children.some(({ type }) => /^(optional_chain|\?\.)$/.test(type)) ? "?." : "";
  // Options that held nothing but a skip are left empty.
  return shape(
    "call",
    node,
    [...called, ...rest.filter((it) => !declares || it.type !== "object" || it.parts.length > 0)],
    text,
  );
}
