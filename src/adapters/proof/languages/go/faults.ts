import {
  anotherValue,
  type Breakage,
  becomes,
  changedLiteral,
  dropped,
  type FaultRules,
  inBlockComment,
  isOnlyType,
  logs,
  negated,
  onlyLogs,
  otherValue,
  swappedOperator,
} from "../faults.ts";
import type { Node } from "../node.ts";

const OF_TYPES = /^(package_clause|import_declaration)$/;

const ZERO = /^(nil|0|""|false|[\w.]+\{\})$/;

const isFunction = ({ type }: Node): boolean =>
  /^(function_declaration|method_declaration|func_literal)$/.test(type);

const isType = ({ type }: Node): boolean => type === "type_declaration";

/** Encoders and validators do what a field's tag says. */
const isTag = ({ field }: Node): boolean => field === "tag";

/** The compiler refuses a variable that is not used, so the code stays, where it cannot run. */
const unreachable = ({ text }: Node): string => `if false { ${text} }`;

export const faults: FaultRules = {
  isFunction,

  commented: inBlockComment,

  isDefinition: ({ type }) => /^(function|method|const|var|type)_(declaration|spec)$/.test(type),

  isPublic: (_, name) => /^([A-Z]|init$)/.test(name),

  nothing: "nil",

  leftOut(root) {
    // What a program prints is its result.
    const printsResults = /^package main\b/m.test(root.text);
    const isLog = (node: Node): boolean => {
      if (node.type !== "call_expression") return false;
      const callee = node.child("function")?.text ?? "";
      // Making room ahead of need changes only speed.
      if (callee.endsWith(".Grow")) return true;
      return callee.startsWith("fmt.Print") ? !printsResults : logs(callee);
    };
    return (node) =>
      OF_TYPES.test(node.type) ||
      isOnlyType(node, isType, isTag) ||
      passesErrorOn(node) ||
      onlyLogs(node, isLog);
  },

  at(node) {
    const condition = node.child("condition");
    switch (node.type) {
      case "if_statement":
        return condition ? [negated(condition, "!")] : [];
      case "binary_expression":
        return swappedOperator(node);
      case "expression_statement":
      case "assignment_statement":
      case "inc_statement":
      case "dec_statement":
      case "send_statement":
      case "break_statement":
      case "continue_statement":
        return node.parent?.type === "statement_list" && !node.text.startsWith("_ =")
          ? [dropped(node, unreachable(node))]
          : [];
      case "return_statement":
        return otherResult(node);
      case "int_literal":
      case "float_literal":
      case "interpreted_string_literal":
      case "true":
      case "false":
        return changedLiteral(node);
      default:
        return [];
    }
  },
};

function passesErrorOn(node: Node): boolean {
  if (node.field !== "consequence" || node.parent?.child("condition")?.text !== "err != nil")
    return false;
  const [, returned] = /^\{\s*return\b(.*)\s*\}$/.exec(node.text) ?? [];
  return returned !== undefined && /^\s*$|err/i.test(returned);
}

function otherResult(statement: Node): Breakage[] {
  const values = statement.parts[0]?.parts ?? [];
  const owner = statement.closest(isFunction);
  const types = resultTypes(owner?.child("result"));
  const [only] = values.length === 1 ? values : [];
  const literal = only ? otherValue(only) : [];
  if (literal.length > 0) return literal;
  if (only && types.join() === "bool") return [negated(only, "!")];
  if (values.every(({ text }) => ZERO.test(text))) {
    const isLast = statement.parent?.parent?.parent === owner;
    return isLast ? [] : [dropped(statement, unreachable(statement))];
  }
  const zeros = types.map((type) => `*new(${type})`).join(", ");
  const { splice } = becomes(statement, `${unreachable(statement)}; return ${zeros}`);
  const { words } = becomes(statement, `return ${types.map(zeroOf).join(", ")}`);
  const isText = only && types.join() === "string";
  const altered = isText ? anotherValue(only, ` (${only.text})[:0] + "x"`) : [];
  return [{ node: statement, splice, words }, ...altered];
}

function resultTypes(result: Node | undefined): string[] {
  if (result?.type !== "parameter_list") return result ? [result.text] : [];
  return result.parts.flatMap((it) => {
    const names = it.children.filter(({ field }) => field === "name");
    return Array.from({ length: names.length || 1 }, () => it.child("type")?.text ?? "");
  });
}

/** For a reader, since a named type may be of any kind. */
function zeroOf(type: string): string {
  if (/^(\*|\[\]|map\[|func|chan|interface|error$|any$)/.test(type)) return "nil";
  if (/^(u?int|float|byte|rune)\d*$/.test(type)) return "0";
  return { string: '""', bool: "false" }[type] ?? `${type}{}`;
}
