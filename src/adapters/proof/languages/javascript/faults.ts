import {
  anotherError,
  anotherValue,
  type Breakage,
  bare,
  becomes,
  changedLiteral,
  dropped,
  type FaultRules,
  inBlockComment,
  isComparison,
  logs,
  negated,
  onlyLogs,
  otherValue,
  rethrown,
  SAYS_NO_OTHER_VALUE,
  STATES_VERSION,
  swappedOperator,
} from "../faults.ts";
import type { Node } from "../node.ts";
import { replace } from "../splice.ts";

const OF_TYPES =
  /^(type_(?!assertion)\w+|\w+_annotation|interface_declaration|ambient_declaration|\w*(function|method)_signature|implements_clause|accessibility_modifier|import_statement|export_clause|hash_bang_line)$/;

const FUNCTION =
  /^(arrow_function|method_definition|(generator_)?function_(declaration|expression))$/;

const WIRING =
  /^(["']use \w+["']|(module\.)?exports(\.\w+)? = ((?!\d|(true|false|null)\b)\w+|\{[\w\s,]*\})|(const|let|var) [^=]+= require\([^)]*\)[\w.]*|export \*.*);?$/;

const IS_PROGRAM = /^#!|\bprocess\.argv\b/;

/** Gives another value of the same kind, since no result's type is known before it is made. */
const ALTER = `(function alter(v, isPart) {
  if (typeof v === "boolean") return !v;
  if (typeof v === "number") return -1 - v;
  if (typeof v === "string") return v === "x" ? "y" : "x";
  if (Array.isArray(v)) return [...v.map((it) => alter(it, true)), v.length ? v[0] : null];
  if (v && typeof v.then === "function") return v.then((it) => alter(it, isPart));
  if (v && v.constructor && v.constructor.name === "Object")
    return Object.fromEntries(Object.entries(v).map(([key, it]) => [key, alter(it, true)]));
  if (isPart) return undefined;
  throw new Error(${SAYS_NO_OTHER_VALUE});
})`.replaceAll("\n", "");

const isReport = (node: Node): boolean => {
  const callee = node.type === "call_expression" ? (node.child("function")?.text ?? "") : "";
  return callee.startsWith("console.") || logs(callee);
};

const isFunction = ({ type }: Node): boolean => FUNCTION.test(type);

export const faults: FaultRules = {
  isFunction,

  commented: inBlockComment,

  isDefinition(node) {
    const assigned = node.type === "expression_statement" && node.parts[0]?.child("right");
    if (assigned) return isFunction(assigned);
    return /_declaration$|^(method_definition|export_statement)$/.test(node.type);
  },

  isPublic: ({ type }, name) => !type.endsWith("_declaration") && !/^[#_]/.test(name),

  nothing: "undefined",

  leftOut(root) {
    // What a program prints is its result.
    const printsResults = IS_PROGRAM.test(root.text);
    const isLog = (node: Node): boolean =>
      isReport(node) && !(printsResults && node.child("function")?.text === "console.log");
    return (node) => {
      const { type, parent } = node;
      const isAtTop = parent?.type === "program";
      const declared = type === "export_statement" && node.child("declaration");
      return (
        OF_TYPES.test(declared ? declared.type : type) ||
        (/^(as|satisfies)_expression$/.test(parent?.type ?? "") && node !== parent?.children[0]) ||
        (isAtTop && (WIRING.test(node.text) || /^export (type )?\{/.test(node.text))) ||
        (isAtTop && STATES_VERSION.test(node.text)) ||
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
      case "binary_expression": {
        const fallback = node.child("operator")?.text === "??" && node.child("right");
        if (!fallback || /^(null|undefined)$/.test(fallback.text)) return swappedOperator(node);
        return [becomes(fallback, "undefined")];
      }
      case "catch_clause": {
        const body = node.child("body");
        const swallows = body?.parts.every((it) => onlyLogs(it, isReport));
        return body && swallows ? [rethrown(node, replace(body, "{ throw new Error(); }"))] : [];
      }
      case "expression_statement":
        return first && isDroppable(first) ? [dropped(node, ";")] : [];
      case "throw_statement": {
        const isOfKind = first && /^new (?!Error\b)/.test(first.text);
        return [dropped(node, ";"), ...(isOfKind ? [anotherError(first, "new Error()")] : [])];
      }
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
  if (literal) return [literal];
  // What takes a callback may ask of its result only whether it is true.
  const isOfCallback = result.closest(isFunction)?.parent?.type === "arguments";
  const altered = isOfCallback ? [] : anotherValue(result, ` ${ALTER}((${result.text}))`);
  return [becomes(result, "undefined"), ...altered];
}

/** Without a definition or `super()` the code only crashes, which any test notices. */
function isDroppable(expression: Node): boolean {
  if (expression.type !== "assignment_expression")
    return expression.type !== "string" && !expression.text.startsWith("super(");
  const value = expression.child("right");
  const defines = value && (isFunction(value) || value.type === "class");
  return !defines && !/^(module\.)?exports\b/.test(expression.text);
}
