import {
  anotherValue,
  type Breakage,
  becomes,
  changedLiteral,
  dropped,
  type FaultRules,
  inBlockComment,
  isOnlyType,
  negated,
  onlyLogs,
  otherValue,
  swappedOperator,
} from "../faults.ts";
import type { Node } from "../node.ts";
import { attributesOf } from "./tests.ts";

const OF_TYPES =
  /^((union|type|function_signature|inner_attribute)_item|(use|extern_crate)_declaration|visibility_modifier|type_parameters|where_clause)$/;

const LOGS =
  /^((log|tracing)::)?(trace|debug|info|warn|error|eprintln|eprint|dbg|debug_assert\w*|unreachable)$/;

const FOR_TESTS = /^#\[(cfg\((all\()?test\b|(\w+::)*test\b)/;

const DROPPABLE =
  /^((call|assignment|try|await|break|continue)_expression|compound_assignment_expr|macro_invocation)$/;

const EMPTY =
  /^(None|Ok\(\(\)\)|(\w+::)(new|default)\(\)|vec!\[\]|(panic|todo|unimplemented)!.*)$/s;

/** With these, a derived parser or encoder does something else. */
const STEERS_DERIVE = /^#\[(serde|clap|arg|command|validate|default|strum)\b/;

const isType = ({ type }: Node): boolean => /^(struct|enum|attribute)_item$/.test(type);

const isValue = (node: Node): boolean =>
  node.type === "attribute_item"
    ? STEERS_DERIVE.test(node.text)
    : node.field === "value" && node.parent?.type === "enum_variant";

export const faults: FaultRules = {
  isFunction: ({ type }) => type === "function_item",

  commented: inBlockComment,

  isDefinition: ({ type }) => /^(?!attribute)\w+_item$|^macro_definition$/.test(type),

  isPublic: (node) =>
    node.text.startsWith("pub") || [node, node.parent?.parent].some((it) => it?.child("trait")),

  nothing: "Default::default()",

  leftOut(root) {
    // What a program prints is its result.
    const printsResults = /\bfn main\(/.test(root.text);
    const isLog = (node: Node): boolean => {
      if (node.type !== "macro_invocation") return false;
      const name = node.child("macro")?.text ?? "";
      return /^print(ln)?$/.test(name) ? !printsResults : LOGS.test(name);
    };
    return (node) =>
      OF_TYPES.test(node.type) ||
      isOnlyType(node, isType, isValue) ||
      (node.type === "mod_item" && !node.child("body")) ||
      (node.type.endsWith("_item") &&
        attributesOf(node).some(({ text }) => FOR_TESTS.test(text))) ||
      onlyLogs(node, isLog);
  },

  at(node) {
    const [first] = node.parts;
    switch (node.type) {
      case "if_expression":
        return first && !first.type.startsWith("let_") ? [negated(first, "!")] : [];
      case "binary_expression":
        return swappedOperator(node);
      case "expression_statement": {
        const isBareReturn = first?.type === "return_expression" && first.parts.length === 0;
        // The code stays where it cannot run, so that its variables are still used.
        return isBareReturn || DROPPABLE.test(first?.type ?? "")
          ? [dropped(node, `if false { ${node.text} }`)]
          : [];
      }
      case "function_item":
        return resultsOf(node.child("body")).flatMap((it) => otherResult(it, node));
      case "return_expression": {
        const owner = node.closest(({ type }) => /^(function_item|closure_expression)$/.test(type));
        return first && owner ? otherResult(first, owner) : [];
      }
      case "integer_literal":
      case "float_literal":
      case "string_literal":
      case "boolean_literal":
        return node.parent?.type === "field_expression" ? [] : changedLiteral(node);
      default:
        return [];
    }
  },
};

/** The expressions that may give a block its value. */
function resultsOf(node: Node | undefined): Node[] {
  switch (node?.type) {
    case undefined:
    case "return_expression":
    case "loop_expression":
      return [];
    case "block":
    case "else_clause":
      return resultsOf(node.parts.at(-1));
    case "expression_statement":
      return node.text.endsWith(";") ? [] : resultsOf(node.parts[0]);
    case "if_expression":
      return [...resultsOf(node.child("consequence")), ...resultsOf(node.child("alternative"))];
    case "match_expression":
      return (node.child("body")?.parts ?? []).flatMap((arm) => resultsOf(arm.child("value")));
    default:
      return node ? [node] : [];
  }
}

/** A type that has no default makes a fault that does not build, which then counts for nothing. */
function otherResult(result: Node, owner: Node): Breakage[] {
  const type = owner.child("return_type")?.text;
  if (!type || EMPTY.test(result.text)) return [];
  const literal = otherValue(result);
  if (literal.length > 0) return literal;
  if (type === "bool") return [negated(result, "!")];
  const other = /^(\w+::)*Result\b/.test(type)
    ? "Ok(Default::default())"
    : type.startsWith("Option<")
      ? "None"
      : "Default::default()";
  const giving = (value: string): string => `if false { ${result.text} } else { ${value} }`;
  const altered = type === "String" ? anotherValue(result, giving('String::from("x")')) : [];
  return [becomes(result, giving(other), other), ...altered];
}
