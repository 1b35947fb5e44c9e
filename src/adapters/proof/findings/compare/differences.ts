import type { Node } from "../../languages/node.ts";
import {
  bodyOf,
  declaredIn,
  dotted,
  freeIn,
  namesIn,
  type Shape,
  within,
} from "../../languages/shape.ts";
import {
  failingBlocks,
  type Harm,
  harmOf,
  leaves,
  onlyPrints,
  type Setting,
  testIn,
} from "./additions.ts";
import { type Gap, gapsBetween } from "./align.ts";
import type { Piece } from "./outline.ts";

/** How many new statements an old one is tried against. */
const MAX_CANDIDATES = 8;

/** Something that may change what a test shows. */
export interface Difference {
  readonly kind: "changed" | "lost" | Harm;
  readonly before?: Node | undefined;
  readonly after?: Node | undefined;
}

/** Where the new shape of a piece does not do all that its old shape did. */
export function differences(old: Piece, now: Piece, before: Shape, after: Shape): Difference[] {
  return before.key === after.key ? [] : new Comparison(old, now, before, after).of(before, after);
}

class Comparison {
  readonly #setting: Setting;
  readonly #free: readonly string[];
  readonly #uses: readonly string[];
  /** Nothing runs after a test's own statements, so what is added at their end is harmless. */
  readonly #body: Shape | undefined;
  readonly #subtests: ReadonlySet<Shape | undefined>;
  readonly #failing: ReadonlySet<Shape>;

  constructor(old: Piece, now: Piece, before: Shape, after: Shape) {
    this.#free = freeIn(before);
    this.#uses = namesIn(before);
    this.#failing = failingBlocks(before);
    this.#body = old.role === "test" ? bodyOf(before) : undefined;
    const [olds = [], news = []] = [before, after].map((side) =>
      within(side).flatMap((it) => testIn(it) ?? []),
    );
    this.#subtests = new Set(olds.map(({ parts }) => parts[1]));
    const contexts = [...olds, ...news].flatMap(({ parts }) =>
      namesIn(...(parts[0]?.parts.slice(0, 1) ?? [])),
    );
    const names = new Set(this.#uses);
    const shared = old.file.pieces.flatMap(({ name }) => name ?? []);
    const assigned = within(after).flatMap(({ type, parts }) =>
      type === "bind" && parts[0]?.type === "name" ? parts[0].text : [],
    );
    const added = [...declaredIn(after), ...assigned.filter((it) => !old.file.shared.has(it))];
    this.#setting = {
      was: old.file,
      now: now.file,
      names,
      reads: names,
      variables: new Set([...declaredIn(before), ...shared.filter((it) => names.has(it))]),
      fresh: new Set(
        added.filter((it) => !names.has(it) && !now.file.imports.some(({ name }) => name === it)),
      ),
      contexts: new Set(["t", "tb", ...contexts]),
      isInTest: old.file.origin !== "doctest",
    };
  }

  of(old: Shape, now: Shape): Difference[] {
    if (old.key === now.key) return [];
    const changed: Difference[] = [{ kind: "changed", before: old.node, after: now.node }];
    if (old.type !== now.type) return changed;
    if (old.type === "count") return Number(now.text) >= Number(old.text) ? [] : changed;
    if (old.text !== now.text) return changed;
    if (old.type === "block")
      return gapsBetween(old.parts, now.parts).flatMap((gap) => this.#inGap(gap, old));
    if (old.type === "parameters") return this.#keepsParameters(old, now) ? [] : changed;
    if (old.grows && now.grows) return this.#inCases(old.parts, now.parts);
    if (old.parts.length === now.parts.length)
      return old.parts.flatMap((it, at) => this.of(it, now.parts[at] ?? it));
    if (old.node.line === old.node.endLine) return changed;
    return gapsBetween(old.parts, now.parts).map(({ olds: [lost], news: [gained] }) => ({
      kind: lost && gained ? "changed" : lost ? "lost" : "gained",
      before: lost?.node,
      after: gained?.node,
    }));
  }

  #inCases(olds: readonly Shape[], news: readonly Shape[]): Difference[] {
    const [lost, gained] = [without(olds, news), without(news, olds)];
    return lost.flatMap((old) => {
      const { at, found } = this.#nearest(old, gained);
      gained.splice(at, at < 0 ? 0 : 1);
      return found;
    });
  }

  #inGap({ olds, news, end }: Gap, block: Shape): Difference[] {
    let rest = [...news];
    const added = (statements: readonly Shape[], next: number): Difference[] =>
      statements.flatMap((it) => {
        const kind = this.#harmOf(it, block, next);
        return kind ? { kind, after: it.node } : [];
      });
    const found = olds.flatMap((old, index): Difference[] => {
      // What a doctest prints is what it asserts.
      if (this.#setting.isInTest && onlyPrints(old)) return [];
      const wrapper = rest.find((it) =>
        within(it).some(
          ({ type, parts }) => type === "block" && parts.some(({ key }) => key === old.key),
        ),
      );
      if (wrapper) return [{ kind: "bypassed", before: old.node, after: wrapper.node }];
      // Where more is lost than is new, a statement takes only one that is like it.
      const isSpare = olds.length - index <= rest.length;
      const { at, found } = this.#nearest(old, rest, isSpare);
      const passed = added(rest.slice(0, Math.max(at, 0)), end - olds.length + index);
      rest = rest.slice(at + 1);
      return [...passed, ...found];
    });
    const unexplained = rest.filter(({ node }) => !found.some(({ after }) => after === node));
    return [...found, ...added(unexplained, end)];
  }

  /** The first candidate that keeps all of `old`, or else the first that is like it. */
  #nearest(
    old: Shape,
    candidates: readonly Shape[],
    takesAny = true,
  ): { at: number; found: Difference[] } {
    const subject = (it: Shape): string =>
      `${it.type} ${dotted(it.type === "bind" ? it.parts[0] : it)}`;
    const alike = [...candidates.entries()].filter(([, it]) => subject(it) === subject(old));
    const tried = alike
      .slice(0, MAX_CANDIDATES)
      .map(([at, it]) => ({ at, found: this.of(old, it) }));
    const [best] = tried.sort((a, b) => a.found.length - b.found.length);
    if (best) return best;
    const [first] = candidates;
    if (first && takesAny)
      return { at: 0, found: [{ kind: "changed", before: old.node, after: first.node }] };
    return { at: -1, found: [{ kind: "lost", before: old.node }] };
  }

  /** `next` is the index of the old statement that `added` comes before. */
  #harmOf(added: Shape, block: Shape, next: number): Harm | undefined {
    if (this.#failing.has(block) && !onlyPrints(added)) return "bypassed";
    if (block !== this.#body && !this.#subtests.has(block)) return harmOf(added, this.#setting);
    const { was, names } = this.#setting;
    const later = block.parts.slice(next);
    // A function is in scope before the line that declares it.
    const [target, value] = added.parts;
    if (value?.type === "function" && target?.declares && names.has(target.text)) return "replaced";
    const asserts = ({ node }: Shape): boolean =>
      was.mayAssert(node) || this.#setting.contexts.has(node.text.split(/\W/, 1).join());
    const isEnd = (it: Shape): boolean => /^\w+\.end$|^done$/.test(dotted(it));
    const isOver = later.every(isEnd) || (!later.some(asserts) && block.parts.some(asserts));
    if (isOver && later.length > 0 && leaves(added)) return "bypassed";
    // A function that was defined earlier may read a variable later, and so may a helper.
    const closures = within(block).filter(({ type }) => type === "function");
    const reads = new Set([...readFirst(later), ...closures.flatMap(freeIn), ...this.#free]);
    if (block === this.#body)
      return isOver ? undefined : harmOf(added, { ...this.#setting, reads });
    // The subtests after this one may read what is not its own.
    const own = new Set([...declaredIn(block), ...declaredIn(added), ...this.#setting.contexts]);
    const shared = new Set([...this.#setting.variables].filter((it) => !own.has(it)));
    if (isOver && !namesIn(added).some((it) => shared.has(it))) return undefined;
    for (const name of shared) reads.add(name);
    return harmOf(added, { ...this.#setting, reads });
  }

  /** A parameter that the old code does not use may come, go or be renamed. */
  #keepsParameters(old: Shape, now: Shape): boolean {
    const nameIn = (it: Shape): Shape => (it.type === "default" ? (it.parts[0] ?? it) : it);
    const isUnused = (it: Shape): boolean =>
      nameIn(it).type === "name" &&
      this.#uses.filter((name) => name === nameIn(it).text).length === 1;
    const isNew = (it: Shape): boolean =>
      within(it).some(({ declares }) => declares) &&
      ![...declaredIn(it)].some((name) => this.#setting.names.has(name));
    if (old.text === "by name")
      return (
        without(old.parts, now.parts).every(isUnused) && without(now.parts, old.parts).every(isNew)
      );
    const isKept = (it: Shape, other: Shape | undefined): boolean =>
      it.key === other?.key || (isUnused(it) && (!other || isNew(other) || other.text === "_"));
    return (
      old.parts.every((it, at) => isKept(it, now.parts[at])) &&
      now.parts.slice(old.parts.length).every(isNew)
    );
  }
}

/** Two shapes with one key need two matches. */
function without(shapes: readonly Shape[], others: readonly Shape[]): Shape[] {
  const left = new Map<string, number>();
  for (const { key } of others) left.set(key, (left.get(key) ?? 0) + 1);
  return shapes.filter(({ key }) => {
    const matches = left.get(key) ?? 0;
    left.set(key, matches - 1);
    return matches <= 0;
  });
}

/** The names that statements read before they give them a value of their own. */
function readFirst(statements: readonly Shape[]): Set<string> {
  const [read, written] = [new Set<string>(), new Set<string>()];
  for (const statement of statements) {
    const [target, ...values] = statement.type === "bind" ? statement.parts : [];
    const isPlain =
      target && within(target).every(({ type }) => /^(name|list|expression_list)$/.test(type));
    for (const name of isPlain ? namesIn(...values) : namesIn(statement))
      if (!written.has(name)) read.add(name);
    if (isPlain) for (const name of namesIn(target)) written.add(name);
  }
  return read;
}
