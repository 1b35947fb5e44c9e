import {
  type Breakage,
  bare,
  becomes,
  changedLiteral,
  dropped,
  type FaultRules,
  isComparison,
  logs,
  negated,
  onlyLogs,
  otherValue,
  swappedOperator,
} from "../faults.ts";
import type { Node } from "../node.ts";

const OF_TYPES =
  /^(type_(?!assertion)\w+|\w+_annotation|interface_declaration|ambient_declaration|\w*(function|method)_signature|implements_clause|accessibility_modifier|import_statement|export_clause|hash_bang_line)$/;

const FUNCTION =
  /^(arrow_function|method_definition|(generator_)?function_(declaration|expression))$/;

const WIRING =
  /^(["']use \w+["']|(module\.)?exports(\.\w+)? = ((?!\d|(true|false|null)\b)\w+|\{[\w\s,]*\})|(const|let|var) [^=]+= require\([^)]*\)[\w.]*|export \*.*);?$/;

const IS_PROGRAM = /^#!|\bprocess\.argv\b/;

const isFunction = ({ type }: Node): boolean => FUNCTION.test(type);

export const faults: FaultRules = {
  isFunction,

  isDefinition(node) {
    const assigned = node.type === "expression_statement" && node.parts[0]?.child("right");
    if (assigned) return isFunction(assigned);
    return /_declaration$|^(method_definition|export_statement)$/.test(node.type);
  },

  leftOut(root) {
    // What a program prints is its result.
    const printsResults = IS_PROGRAM.test(root.text);
    const isLog = (node: Node): boolean => {
      if (node.type !== "call_expression") return false;
      const callee = node.child("function")?.text ?? "";
      return callee === "console.log" ? !printsResults : /^console\./.test(callee) || logs(callee);
    };
    return (node) => {
      const { type, parent } = node;
      const isAtTop = parent?.type === "program";
      const declared = type === "export_statement" && node.child("declaration");
      return (
        OF_TYPES.test(declared ? declared.type : type) ||
        (/^(as|satisfies)_expression$/.test(parent?.type ?? "") && node !== parent?.children[0]) ||
        (isAtTop && (WIRING.test(node.text) || /^export (type )?\{/.test(node.text))) ||
        (type === "if_statement" && node.child("condition")?.text === "(import.meta.vitest)") ||
        onlyLogs(node, isLog)
      );
    };
  },

  at(node) {
    const [first] = node.parts;
    switch (node.type) {
      case "if_statement":
      case "ternary_expression":
        return first ? [negated(first, "!")] : [];
      case "binary_expression":
        return swappedOperator(node);
      case "expression_statement":
        return first && isDroppable(first) ? [dropped(node, ";")] : [];
      case "throw_statement":
      case "continue_statement":
        return [dropped(node, ";")];
      case "break_statement":
        return node.parent?.type.startsWith("switch") ? [] : [dropped(node, ";")];
      case "return_statement":
        if (first && !/^(null|undefined)$/.test(first.text)) return otherResult(first);
        return node.parent?.parent && isFunction(node.parent.parent) ? [] : [dropped(node, ";")];
      case "arrow_function": {
        const body = node.child("body");
        return body && body.type !== "statement_block" ? otherResult(body) : [];
      }
      case "number":
      case "string":
      case "true":
      case "false":
        return changedLiteral(node);
      default:
        return [];
    }
  },

  unchecked: (text) => text.replace(/^(#!.*\n)?/, "$1// @ts-nocheck\n"),
};

function otherResult(result: Node): Breakage[] {
  if (isComparison(result) && !/\|\||&&/.test(result.text)) return [negated(result, "!")];
  const [literal] = otherValue(bare(result));
  return [literal ?? becomes(result, "undefined")];
}

/** Without a definition or `super()` the code only crashes, which any test notices. */
function isDroppable(expression: Node): boolean {
  if (expression.type !== "assignment_expression")
    return expression.type !== "string" && !expression.text.startsWith("super(");
  const value = expression.child("right");
  const defines = value && (isFunction(value) || value.type === "class");
  return !defines && !/^(module\.)?exports\b/.test(expression.text);
}
