import { ASSERTING_NAME } from "../../languages/asserting.ts";
import { declaredIn, dotted, namesIn, type Shape, within } from "../../languages/shape.ts";
import type { Outline } from "./outline.ts";

// A test can keep every statement that it had, and gain one that stops them from counting.

const ASSERTS =
  /(^|[./_])(assert|expect|require\.|should\b)|^pytest\.(raises|warns|fail|deprecated_call)/;

/** All else that is done with a test's context asserts, logs or tidies up. */
const STEERS = /^(mock|Setenv|Chdir|before|intercept|capture)/;

const LOGS = /^(console\.|(fmt|log)\.Print|e?print(ln)?$|dbg$)/;

const LEAVES =
  /^(\w?t|tb|ctx|this|self|pytest|test)\.([sS]kip|xfail|importorskip|todo|end$)|^done$|\b(Goexit|[eE]xit)$/;

const MOCKS =
  /(^|\.)(spyOn|stub\w*|patch|setattr|replaceProperty|defineProperty|usefixtures|useFakeTimers|mock[A-Z]\w*)(\.|$)|\b(monkeypatch|mock)\.(?!fn$|\w*Mock$|call|calls\b)|^Object\.assign$/;

/** These let a test try again, or widen what counts as equal. */
const LOOSENS = /\.(retryTimes|retries|flaky|add(EqualityTesters|TypeEqualityFunc))$/;

const EXPECTS_FAILURE = /^(?!.*(not\.|Not[A-Z])).*([tT]hrow|[rR]aises|[rR]ejects|Panics)/;

const MOCKS_MODULE = /^(vi|jest)\.(mock|doMock|unstable_mockModule)$/;

const ALTERS =
  /\.(push|pop|shift|unshift|splice|append|extend|insert|add|put|remove|delete|clear|reset|update|write|truncate|sort|reverse|set(?!Timeout))([A-Z_]\w*)?$|^(set|reset|enable|disable)(?!Timeout|Immediate)[A-Z_]/;

/** What was there before a statement was added. */
export interface Setting {
  readonly was: Outline;
  readonly now: Outline;
  /** The names that old code reads after the statement. */
  readonly reads: ReadonlySet<string>;
  /** The names that the old test or helper has anywhere. */
  readonly names: ReadonlySet<string>;
  /** The variables that it declares. */
  readonly variables: ReadonlySet<string>;
  /** The variables that only the new version declares. */
  readonly fresh: ReadonlySet<string>;
  /** The names of what the runner hands to the test and to its subtests. */
  readonly contexts: ReadonlySet<string>;
  /** In a test, any call may change its inputs. Between tests, a call is usually one more test. */
  readonly isInTest: boolean;
}

export type Harm = "bypassed" | "replaced" | "gained";

const isApart = ({ type }: Shape): boolean => /^(function$|class|suite$)/.test(type);

const callsIn = (shapes: readonly Shape[]): Shape[] => shapes.filter(({ type }) => type === "call");

/** The variable that an expression begins with. Each attribute of `self` is one. */
const rootOf = (it: Shape): string => /^(self\.)?[^.]*/.exec(dotted(it))?.[0] ?? "";

/** The function of a test, or of a subtest, that this call declares. */
export function testIn(call: Shape): Shape | undefined {
  const isTest = call.type === "call" && /(^|\.)(test|it|Run)$/.test(dotted(call));
  return isTest ? call.parts.findLast(({ type }) => type === "function") : undefined;
}

function isAssertion(call: Shape, { contexts }: Setting): boolean {
  const [root = "", method = ""] = dotted(call).split(".");
  return contexts.has(root) ? !STEERS.test(method) : ASSERTS.test(dotted(call));
}

/** Whether a call alters what it is called on, to judge by its name. */
export const alters = (call: Shape): boolean =>
  ALTERS.test(dotted(call).replace(/\.([A-Z])(?=\w*$)/, (it) => it.toLowerCase()));

/** Whether it can end a test before the statements after it, or hide their failure. */
export function leaves(added: Shape): boolean {
  const isLoop = ({ type }: Shape): boolean => /^(for|while|loop|\w*switch)_/.test(type);
  const own = within(added, isApart);
  return (
    own.some(({ type, text }) => type === "leave" && !/break|continue/.test(text)) ||
    within(added, (it) => isApart(it) || isLoop(it)).some(({ type }) => type === "leave") ||
    callsIn(own).some((it) => LEAVES.test(dotted(it))) ||
    (added.type === "attribute_item" && namesIn(added).includes("cfg")) ||
    (added.type === "defer_statement" && namesIn(added).includes("recover"))
  );
}

/** Whether it prints, and calls nothing else. */
export function onlyPrints(statement: Shape): boolean {
  const name = statement.type === "call" ? dotted(statement) : "";
  // In a Rust macro, all that shows of a call is its brackets.
  const calls = within(statement).filter(({ type }) => /^(call|token_tree)$/.test(type));
  return LOGS.test(name) && !ASSERTS.test(name) && calls.length === 1;
}

/** The blocks that a test expects to fail, which any new statement in them may then do. */
export function failingBlocks(root: Shape): Set<Shape> {
  const isBlock = ({ type }: Shape): boolean => type === "block";
  const isExpecting = (it: Shape): boolean => EXPECTS_FAILURE.test(dotted(it));
  const expects = (it: Shape): boolean => {
    if (it.type === "call") return isExpecting(it);
    if (it.type === "with_statement") return callsIn(within(it, isBlock)).some(isExpecting);
    return it.type === "decorated" && namesIn(...it.parts.slice(0, -1)).includes("should_panic");
  };
  return new Set(
    within(root, expects).flatMap((it) => (expects(it) ? within(it).filter(isBlock) : [])),
  );
}

/** What a new statement may do to the old assertions that run after it. */
export function harmOf(added: Shape, setting: Setting): Harm | undefined {
  if (leaves(added)) return "bypassed";
  const own = within(added, isApart);
  // A new subtest, or a helper for one, matters only if it changes the old test's variables.
  const isSubtest =
    (added.parts[1]?.type === "function" && added.parts[0]?.declares) ||
    testIn(added.type === "await" ? (added.parts[0] ?? added) : added) !== undefined;
  const all = setting.isInTest ? within(added) : own;
  const inner = new Set(own.filter(isApart).flatMap((it) => [...declaredIn(it)]));
  const isNew = (name: string): boolean =>
    inner.has(name) ||
    setting.fresh.has(name) ||
    (name.startsWith("self.") && !setting.was.shared.has(name));
  const isOnOld = (call: Shape): boolean => rootOf(call) !== "" && !isNew(rootOf(call));
  if (callsIn(isSubtest ? own : all).some((it) => isOnOld(it) && mocks(it, setting)))
    return "replaced";
  if (callsIn(own).some((it) => !isSubtest && loosens(it, setting.was))) return "gained";
  const redefined = own.filter(
    ({ declares, text }) =>
      declares && (setting.reads.has(text) || (setting.isInTest && /^__\w+__$/.test(text))),
  );
  const targets = all.flatMap(({ type, parts: [target] }) =>
    target && /^(bind|update)$/.test(type) ? within(target, (it) => dotted(it) !== "") : [],
  );
  const overwrites = (target: Shape): boolean => {
    const name = rootOf(target);
    if (isSubtest && !setting.variables.has(name)) return false;
    if (name === "" || target.declares || isNew(name) || /^(_|module|exports)$/.test(name))
      return false;
    return (
      target.type !== "name" ||
      setting.reads.has(name) ||
      (!setting.names.has(name) && setting.was.shared.has(name))
    );
  };
  const written = [...redefined, ...targets.filter(overwrites)];
  if (written.length > 0)
    return written.every((it) => setting.variables.has(rootOf(it))) ? "gained" : "replaced";
  const isOnState = (call: Shape): boolean =>
    isOnOld(call) && (!isAssertion(added, setting) || setting.variables.has(rootOf(call)));
  if (callsIn(own).some((it) => alters(it) && isOnState(it))) return "gained";
  return setting.isInTest && acts(added, setting, isOnOld) ? "gained" : undefined;
}

function loosens(call: Shape, was: Outline): boolean {
  if (dotted(call) !== "expect.extend") return LOOSENS.test(dotted(call));
  const matchers = call.parts[1]?.parts.flatMap(({ parts }) => parts[0]?.text ?? []) ?? [];
  return matchers.some((name) => was.lines.some((line) => line.includes(`.${name}(`)));
}

function mocks(call: Shape, { was, now }: Setting): boolean {
  const name = dotted(call);
  return (MOCKS.test(name) && !ASSERTS.test(name)) || mocksImport(call, was, now);
}

/** Runners move such a call to the top of its file, so it reaches every test. */
export function mocksImport(call: Shape, was: Outline, now: Outline): boolean {
  if (!MOCKS_MODULE.test(dotted(call))) return false;
  const named =
    within(call)
      .find(({ type }) => type === "literal")
      ?.text.slice(1) ?? "";
  const module = now.syntax.moduleOf(named, now.path);
  return was.imports.some((it) => was.syntax.moduleOf(it.module, was.path) === module);
}

/** Whether it makes a call for its effect, which is neither an assertion nor on new variables alone. */
function acts(statement: Shape, setting: Setting, isOnOld: (call: Shape) => boolean): boolean {
  const { type, parts } = statement;
  const [target, value] = type === "bind" ? parts : [];
  if (target?.text === "_" && value) return acts(value, setting, isOnOld);
  if (/^(call|await|try_expression|go_statement)$/.test(type)) {
    const name = dotted(statement);
    if (isAssertion(statement, setting) || LOGS.test(name)) return false;
    const takesOld = namesIn(statement).some(
      (it) => setting.variables.has(it) && !setting.contexts.has(it),
    );
    const isHelper =
      !name.includes(".") && (ASSERTING_NAME.test(name) || (!takesOld && setting.names.has(name)));
    if (isHelper && setting.now.mayAssert(statement.node)) return false;
    return takesOld || name === "" || isOnOld(statement);
  }
  const isAround = (it: Shape): boolean => it.type === "block" || isApart(it);
  const inside = parts.flatMap((it) => within(it, isAround));
  // What is expected to raise is the assertion's subject.
  if (type === "with_statement" && callsIn(inside).some((it) => ASSERTS.test(dotted(it))))
    return false;
  return (type === "block" ? [statement] : inside)
    .filter((it) => it.type === "block")
    .some((block) => block.parts.some((it) => acts(it, setting, isOnOld)));
}
