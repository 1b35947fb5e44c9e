import {
  bodyOf,
  declaredIn,
  dotted,
  leaf,
  nameOf,
  namesIn,
  rewritten,
  type Shape,
  shape,
  within,
  withParts,
} from "../../languages/shape.ts";
import { alters } from "./additions.ts";
import type { Piece } from "./outline.ts";
import { definitionOf, importsOf, named, pathOf } from "./scope.ts";

// Two versions of a test may differ only in what they give names to. Each is written out without the
// names that the other lacks, wherever that surely changes nothing.

/** Both shapes with imports spelled out, extracted code put back, and renamed variables as they were. */
export function expanded(old: Piece, now: Piece, before: Shape, after: Shape): [Shape, Shape] {
  const moved = old.file.path !== now.file.path;
  const [was, is] = [withHelpers(before, old, now), withHelpers(after, now, old)];
  const same = renamed(is, was, now, old);
  const spelled = (it: Shape, piece: Piece): Shape =>
    withImports(moved ? fromAnyFolder(it) : it, piece);
  return [spelled(withVariables(was, same), old), spelled(withVariables(same, was), now)];
}

const times = (name: string, ...shapes: readonly Shape[]): number =>
  namesIn(...shapes).filter((it) => it === name).length;

const isLiteral = ({ type }: Shape): boolean =>
  /^(literal|true|false|null|none|nil|boolean_literal)$/.test(type);

const isCall = ({ type }: Shape): boolean => /^(call|new_expression|await)$/.test(type);

function substituted(root: Shape, values: ReadonlyMap<string, Shape>): Shape {
  return rewritten(root, (it) => {
    const value = it.type === "name" ? values.get(it.text) : undefined;
    return value?.type === "name" ? { ...it, ...leaf("name", it.node, value.text) } : value;
  });
}

/** A variable that only one side declares stands for the one in its place that only the other does. */
function renamed(root: Shape, other: Shape, piece: Piece, otherPiece: Piece): Shape {
  const own = (it: Shape, rest: Shape, of: Piece): Shape[] => {
    const taken = new Set(namesIn(rest));
    const firsts = new Map(
      within(it)
        .filter(({ type }) => type === "name")
        .reverse()
        .map((name) => [name.text, name]),
    );
    const isOwn = ({ declares, text }: Shape): boolean =>
      !!declares && !taken.has(text) && !definitionOf(text, of) && importsOf(text, of).length === 0;
    return within(it).filter((name) => firsts.get(name.text) === name && isOwn(name));
  };
  const [news, olds] = [own(root, other, piece), own(other, root, otherPiece)];
  const valueIn = (it: Shape, name: Shape): string | undefined =>
    within(it).find(({ type, parts }) => type === "bind" && parts[0] === name)?.parts[1]?.key;
  const values = new Map<string, Shape>();
  for (const old of olds) {
    const left = news.filter(({ text }) => !values.has(text));
    const now =
      news.length === olds.length
        ? left[0]
        : left.find((it) => valueIn(root, it) === valueIn(other, old));
    if (now) values.set(now.text, old);
  }
  return substituted(root, values);
}

/** A variable may be written out in the next statement if that is its one use, and a literal anywhere. */
function withVariables(root: Shape, other: Shape): Shape {
  const taken = new Set(namesIn(other));
  const changed = changedIn(root);
  const isSetOnce = (name: string): boolean =>
    !taken.has(name) && changed.indexOf(name) === changed.lastIndexOf(name);
  return rewritten(root, (block) => {
    if (block.type !== "block") return undefined;
    let rest: Shape[] = [];
    for (const statement of block.parts.toReversed()) {
      const [name, value] = [nameOf(statement), statement.parts[1]];
      const uses =
        name && value && statement.parts.length === 2 && isSetOnce(name) ? times(name, ...rest) : 0;
      const isDeferred = ({ type }: Shape): boolean => type === "block";
      const isNext =
        rest[0] && within(rest[0], isDeferred).some((it) => it.type === "name" && it.text === name);
      if (name && value && uses > 0 && (isLiteral(value) || (uses === 1 && isNext)))
        rest = rest.map((it) => substituted(it, new Map([[name, value]])));
      else rest.unshift(statement);
    }
    return withParts(block, rest);
  });
}

/** Each time that a name is declared, assigned to or altered. */
function changedIn(root: Shape): string[] {
  return within(root).flatMap((it) => {
    if (it.type === "name") return it.declares ? it.text : [];
    const isAssigned = /^(bind|update)$/.test(it.type) && !it.parts[0]?.declares;
    const target = isAssigned ? it.parts[0] : it.type === "call" && alters(it) ? it : undefined;
    return target ? dotted(target).split(".", 1) : [];
  });
}

/** Puts in the functions, fixtures and constants that the other side's file does not have. */
function withHelpers(root: Shape, piece: Piece, other: Piece): Shape {
  const [locals, all] = [declaredIn(root), new Set(namesIn(root))];
  const helperOf = (name: string): Shape | undefined => {
    if (other.file.shared.has(name) || locals.has(name) || named(piece.file, name).length !== 1)
      return undefined;
    const isChanging = (it: Piece): boolean =>
      it.shape.key.includes(JSON.stringify(name)) && changedIn(it.shape).includes(name);
    const [value, ...more] = definitionOf(name, piece)?.shape.parts ?? [];
    if (!value || more.length > 0 || (!bodyOf(value) && piece.file.pieces.some(isChanging)))
      return undefined;
    // Its own names must mean in the test what they meant where it is written.
    const own = declaredIn(value);
    return namesIn(value).some((it) => !own.has(it) && locals.has(it)) ? undefined : value;
  };
  const inlined = (statement: Shape): Shape[] => {
    const target =
      statement.type === "bind" && statement.parts.length === 2 ? statement.parts[0] : undefined;
    const body = calledBody(target ? (statement.parts[1] ?? statement) : statement, helperOf);
    const last = body?.at(-1);
    if (!body || !last) return [statement];
    const result = last.type === "leave" ? last.parts[0] : undefined;
    const isHandedOver =
      target?.type === "name" &&
      result?.type === "name" &&
      body.some((it) => declaredIn(it).has(result.text));
    const kept = isHandedOver ? result.text : "";
    if (body.some((it) => [...declaredIn(it)].some((name) => name !== kept && all.has(name))))
      return [statement];
    if (!target || !result) return target || result ? [statement] : body;
    if (!isHandedOver) return [...body.slice(0, -1), withParts(statement, [target, result])];
    const isFree = result.text === target.text || times(target.text, ...body) === 0;
    return isFree
      ? body.slice(0, -1).map((it) => substituted(it, new Map([[result.text, target]])))
      : [statement];
  };
  const called = rewritten(withFixtures(root, helperOf), (it) =>
    it.type === "block" ? withParts(it, it.parts.flatMap(inlined)) : undefined,
  );
  return rewritten(called, (it) => {
    if (it.type !== "name") {
      const [only, ...more] = (it.type === "call" && calledBody(it, helperOf)) || [];
      return only?.type === "leave" && more.length === 0 ? only.parts[0] : undefined;
    }
    const value = helperOf(it.text);
    const isData = value && !within(value).some((part) => isCall(part) || part.type === "block");
    return isData && (isLiteral(value) || times(it.text, called) === 1) ? value : undefined;
  });
}

/** A plain pytest fixture is a function that is called as its test begins. */
function withFixtures(root: Shape, helperOf: (name: string) => Shape | undefined): Shape {
  return rewritten(root, (it) => {
    const [parameters, body] = it.parts;
    if (parameters?.text !== "by name" || !body) return undefined;
    const given = parameters.parts.filter(({ text }) => helperOf(text)?.type === "decorated");
    const calls = given.map((name) =>
      shape("bind", name.node, [{ ...name, declares: true }, shape("call", name.node, [name])]),
    );
    const left = parameters.parts.filter((name) => !given.includes(name));
    return withParts(it, [withParts(parameters, left), withParts(body, [...calls, ...body.parts])]);
  });
}

/** The statements that a call of a helper comes to. Only the last may return. */
function calledBody(it: Shape, helperOf: (name: string) => Shape | undefined): Shape[] | undefined {
  const call = it.type === "await" ? it.parts[0] : it;
  const [callee, ...given] = call?.type === "call" ? call.parts : [];
  let helper = callee?.type === "name" ? helperOf(callee.text) : undefined;
  if (
    helper?.type === "decorated" &&
    helper.parts.length === 2 &&
    /^@?(pytest\.)?fixture(\(\))?$/.test(helper.parts[0]?.node.text ?? "")
  )
    helper = helper.parts[1];
  const [parameters, body] = helper?.type === "function" ? helper.parts : [];
  if (!parameters || !body || helper?.text !== (it.type === "await" ? "async" : ""))
    return undefined;
  const names = parameters.parts.map((part) => (part.type === "default" ? part.parts[0] : part));
  const exits = within(body, ({ type }) => type === "function").filter(({ type }) =>
    /^(leave|yield|defer)/.test(type),
  );
  if (
    names.length !== given.length ||
    exits.some((exit) => exit !== body.parts.at(-1) || exit.type !== "leave")
  )
    return undefined;
  const values = new Map<string, Shape>();
  for (const [at, value] of given.entries()) {
    const name = names[at];
    if (name?.type !== "name") return undefined;
    const isOnce =
      times(name.text, body) === 1 && (body.parts.length === 1 || !within(value).some(isCall));
    if (!isLiteral(value) && value.type !== "name" && !isOnce) return undefined;
    values.set(name.text, value);
  }
  return [...substituted(body, values).parts];
}

function withImports(root: Shape, piece: Piece): Shape {
  const locals = declaredIn(root);
  const paths = new Map<string, Shape>();
  for (const name of new Set(namesIn(root))) {
    const [only, ...more] =
      locals.has(name) || definitionOf(name, piece) ? [] : importsOf(name, piece);
    if (only && more.length === 0)
      paths.set(name, leaf("imported", only.node, pathOf(only, piece.file)));
  }
  const spelled = rewritten(root, (it) => {
    const [object, word] = it.parts;
    if (it.type === "member" && object?.type === "imported")
      return leaf("imported", it.node, `${object.text}.${word?.text}`);
    return it.type === "name" ? paths.get(it.text) : undefined;
  });
  return rewritten(spelled, (it) =>
    it.type === "imported" ? leaf("name", it.node, it.text) : undefined,
  );
}

/** A test that moves reaches the same files by another way up. */
function fromAnyFolder(root: Shape): Shape {
  return rewritten(root, (it) =>
    it.type === "literal"
      ? leaf("literal", it.node, it.text.replace(/^"(\.\.?\/)+/, '"'))
      : undefined,
  );
}
