import {
  anotherError,
  anotherValue,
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
  rethrown,
  SAYS_NO_OTHER_VALUE,
  STATES_VERSION,
  swappedOperator,
} from "../faults.ts";
import type { Node } from "../node.ts";
import { replace } from "../splice.ts";

const OF_TYPES = /^(type|type_alias_statement|\w*import\w*_statement|->)$/;

const FOR_TYPE_CHECKERS = /^(\w+\.)?TYPE_CHECKING$/;

const STARTS_PROGRAM =
  /^if __name__ == ["']__main__["']:\s*(raise )?([\w.]+\()*[\w.]+\((sys\.argv\S*)?\)+$/;

/** Such an `assert` is there for a type checker. */
const NARROWS_TYPE = /^assert (isinstance\(|[\w.]+ is not None\b)/;

const WIRING = /^(__all__\b|\w+ = (\w+\.)?(getLogger|TypeVar|ParamSpec|NewType)\()/;

const IS_PROGRAM = /^#!|\bsys\.argv\b|\b(import|from) (argparse|click|typer)\b|["']__main__["']/;

/** These change only speed, or what a tool makes of the code. */
const CHANGES_NO_RESULT =
  /^@(\w+\.)*(cache|lru_cache|wraps|overload|override|final|abstractmethod|deprecated|runtime_checkable)\b/;

/**
 * Gives another value of the same kind, since no result's type is known before it is made. It does
 * without `type`, `list` and the like, which code often takes as names of its own.
 */
const ALTER = `(lambda alter: lambda v: alter(alter, v, False))(lambda alter, v, is_part:
  (not v) if v is True or v is False
  else -1 - v if v.__class__ in ((0).__class__, (0.0).__class__)
  else ("y" if v == "x" else "x") if v.__class__ is "".__class__
  else [alter(alter, it, True) for it in v] + (v[:1] or [None]) if v.__class__ is [].__class__
  else (*[alter(alter, it, True) for it in v],) if v.__class__ is ().__class__ and v
  else {key: alter(alter, v[key], True) for key in v} or {"x": None} if v.__class__ is {}.__class__
  else None if is_part else {}[${SAYS_NO_OTHER_VALUE}])`.replaceAll("\n", "");

const isReport = (node: Node): boolean =>
  node.type === "call" && logs(node.child("function")?.text ?? "");

export const faults: FaultRules = {
  commented: (code) => code.replace(/^/gm, "# "),

  isFunction: ({ type }) => type === "function_definition",

  isDefinition: ({ type, parent, parts: [first] }) =>
    type.endsWith("_definition") ||
    (parent?.type === "module" &&
      first?.type === "assignment" &&
      first.parts[0]?.type === "identifier"),

  isPublic: (_, name) => !/^_[^_]/.test(name),

  nothing: "None",

  leftOut(root) {
    // What a program prints is its result.
    const printsResults = IS_PROGRAM.test(root.text);
    const isLog = (node: Node): boolean => {
      if (node.type !== "call") return false;
      const callee = node.child("function")?.text ?? "";
      return callee === "print" ? !printsResults : logs(callee);
    };
    return (node) => {
      const { type, parent } = node;
      if (type === "expression_statement") {
        const [first] = node.parts;
        const onlyDeclares = first?.type === "assignment" && !first.child("right");
        if (onlyDeclares || /string$|^ellipsis$/.test(first?.type ?? "")) return true;
        if (WIRING.test(node.text)) return true;
        if (parent?.type === "module" && STATES_VERSION.test(node.text)) return true;
      }
      return (
        OF_TYPES.test(type) ||
        (type === ":" && /parameter$|^assignment$/.test(parent?.type ?? "")) ||
        (type === "if_statement" && FOR_TYPE_CHECKERS.test(node.child("condition")?.text ?? "")) ||
        (type === "if_statement" && STARTS_PROGRAM.test(node.text)) ||
        (type === "assert_statement" && NARROWS_TYPE.test(node.text)) ||
        onlyLogs(node, isLog)
      );
    };
  },

  at(node) {
    const [first, second] = node.parts;
    switch (node.type) {
      case "if_statement":
      case "elif_clause":
      case "if_clause":
        return first ? [negated(first, "not ")] : [];
      case "conditional_expression":
        return second ? [negated(second, "not ")] : [];
      case "binary_operator":
      case "boolean_operator":
      case "comparison_operator":
        return swappedOperator(node);
      case "expression_statement":
        if (first?.type === "yield") return first.parts.slice(0, 1).flatMap(otherResult);
        return first && isDroppable(first) ? [dropped(node, "pass")] : [];
      case "raise_statement": {
        if (node.text.includes("NotImplemented")) return [];
        const isOfKind = first && /^(\w+\.)*(?!Exception\b)[A-Z]/.test(first.text);
        return [dropped(node, "pass"), ...(isOfKind ? [anotherError(first, "Exception()")] : [])];
      }
      case "except_clause": {
        const body = node.parts.at(-1);
        const isIdle = (it: Node): boolean =>
          it.type === "pass_statement" || onlyLogs(it, isReport);
        // Which modules there are is not for a test to choose.
        const isOfImport = /Import|ModuleNotFound/.test(first?.text ?? "");
        if (isOfImport || !body?.parts.every(isIdle)) return [];
        return [rethrown(node, replace(body, "raise"))];
      }
      case "decorator":
        return CHANGES_NO_RESULT.test(node.text) ? [] : [dropped(node, "")];
      case "assert_statement":
      case "break_statement":
      case "continue_statement":
      case "delete_statement":
        return [dropped(node, "pass")];
      case "return_statement":
        if (first && first.type !== "none") return otherResult(first);
        return node.parent?.parent?.type === "function_definition" ? [] : [dropped(node, "pass")];
      case "integer":
      case "float":
      case "string":
      case "true":
      case "false":
        return changedLiteral(node);
      default:
        return [];
    }
  },
};

function otherResult(result: Node): Breakage[] {
  if (bare(result).type === "comparison_operator" && isComparison(result))
    return [negated(result, "not ")];
  const [literal] = otherValue(bare(result));
  if (literal) return [literal];
  return [becomes(result, "None"), ...anotherValue(result, ` ${ALTER}((${result.text}))`)];
}

/** Without a name's first value the code only crashes, which any test notices. */
function isDroppable(expression: Node): boolean {
  if (expression.type !== "assignment") return true;
  const isName = /^(identifier|pattern_list)$/.test(expression.child("left")?.type ?? "");
  const branch = expression.parent?.parent?.parent;
  const isOptional = branch?.type === "if_statement" && !branch.child("alternative");
  return !isName || (isOptional && isSetEarlier(expression, branch));
}

function isSetEarlier(assignment: Node, branch: Node): boolean {
  const name = assignment.child("left")?.text;
  const scope = branch.closest(({ type }) => /^(function_definition|module)$/.test(type));
  return [...(scope?.walk() ?? [])].some((it) => it.end < assignment.start && it.text === name);
}
