import { posix } from "node:path";
import { bodyOf, declaredIn, dotted, freeIn } from "../../languages/shape.ts";
import { harmOf, mocksImport, type Setting } from "./additions.ts";
import { type Difference, differences } from "./differences.ts";
import { isBeside, type Outline, type Piece } from "./outline.ts";
import type { Pairs } from "./pairs.ts";
import { definitionOf, importsOf, pathOf } from "./scope.ts";

// A test that keeps its own text can still be changed by the code around it.

/** A loop, a condition or a base class around it that is not the one that it had. */
export function wrapping(old: Piece, now: Piece): Difference[] {
  const [had = [], has = []] = [old, now].map(({ around }) =>
    around.filter(({ role }) => role === "wrapper"),
  );
  if (has.length > had.length) {
    const added = has.find(({ shape }) => !had.some((it) => it.shape.key === shape.key));
    return [{ kind: "bypassed", after: (added ?? now).node }];
  }
  return had.flatMap((it, at) => {
    const its = has[at];
    return its ? differences(it, its, it.shape, its.shape) : { kind: "lost", before: it.node };
  });
}

/** Of two tests or classes with one name, Python keeps only the later. */
export function hiding(old: Piece, now: Piece): Difference[] {
  if (old.role === "support" || !old.name || !now.name) return [];
  const last = definitionOf(now.name, now);
  return last !== now && definitionOf(old.name, old) === old
    ? [{ kind: "replaced", after: last?.node }]
    : [];
}

/** Whether a name still leads to what it did. */
export function meaning(name: string, old: Piece, now: Piece, pairs: Pairs): Difference[] {
  const [was, is] = [definitionOf(name, old), definitionOf(name, now)];
  const [had, has] = [importsOf(name, old), importsOf(name, now)];
  if (is) {
    const origin = pairs.get(is);
    const isMoved =
      !was &&
      origin &&
      origin.file !== old.file &&
      (had.length === 0 || had.some(({ module }) => isModuleOf(module, origin)));
    const isSame =
      was && (origin === was || (origin?.file !== old.file && was.shape.key === is.shape.key));
    return isMoved || isSame
      ? []
      : [{ kind: "replaced", before: was?.node ?? had[0]?.node, after: is.node }];
  }
  const paths = had.map((it) => pathOf(it, old.file));
  const other = has.find((it) => !paths.includes(pathOf(it, now.file)));
  if (!other) return [];
  const home = was && pairs.get(was);
  if (home && home.file !== now.file && isModuleOf(other.module, home)) return [];
  const wasAmongAll =
    !was &&
    had.length === 0 &&
    importsOf("*", old).some(
      (it) => pathOf({ ...it, member: name }, old.file) === pathOf(other, now.file),
    );
  const wasGlobal = !was && had.length === 0 && other.module.startsWith("node:");
  return wasAmongAll || wasGlobal
    ? []
    : [
        {
          kind: was || had[0] ? "changed" : "gained",
          before: was?.node ?? had[0]?.node,
          after: other.node,
        },
      ];
}

function isModuleOf(module: string, { file }: Piece): boolean {
  const stem = posix.basename(file.path.replace(/(\/(index|__init__|mod))?\.\w+$/, ""));
  return module.split(/[./:]/).includes(stem.split(".")[0] ?? stem);
}

/** A module that is loaded for its effect, or for all its names, can change any test. */
export function loading(was: Outline, now: Outline): Difference[] {
  const only = (file: Outline, other: Outline) =>
    file.imports.filter(({ module }) => {
      const path = file.syntax.moduleOf(module, file.path);
      const isSame = (it: string): boolean => it === path || it.startsWith(`${path}.`);
      return !other.imports.some((it) => isSame(other.syntax.moduleOf(it.module, other.path)));
    });
  const lost = only(was, now).filter(({ name }) => name === "");
  const gained = only(now, was).filter(
    ({ name, module }) => name === "*" || (name === "" && module.startsWith(".")),
  );
  return [
    ...lost.map(({ node }): Difference => ({ kind: "lost", before: node })),
    ...(was.pieces.length > 0 ? gained : []).map(
      ({ node }): Difference => ({ kind: "gained", after: node }),
    ),
  ];
}

const isPlain = ({ role, name, shape }: Piece): boolean =>
  role === "support" && !name && !bodyOf(shape);

/** A plain script's statements mean something else in another order. */
export function ordering(was: Outline, now: Outline, pairs: Pairs): Difference[] {
  if (was.pieces.some(({ role }) => role === "test")) return [];
  const kept = was.pieces.filter(isPlain).flatMap((old) => {
    const is = pairs.get(old);
    return is?.file === now ? { old, is } : [];
  });
  const inTurn = kept.map(({ is }) => is).sort((a, b) => a.node.start - b.node.start);
  const at = kept.findIndex(({ is }, index) => is.shape.key !== inTurn[index]?.shape.key);
  return at < 0 ? [] : [{ kind: "changed", before: kept[at]?.old.node, after: inTurn[at]?.node }];
}

/** Whether it is a call for its effect, into a module that old tests take one of `reads` from. */
function configures(added: Piece, reads: ReadonlySet<string>): boolean {
  const { file, node, shape } = added;
  if (!isPlain(added) || file.mayAssert(node)) return false;
  const modules = importsOf(dotted(shape).split(".", 1).join(), added).map(({ module }) => module);
  return file.imports.some(({ name, module }) => reads.has(name) && modules.includes(module));
}

/** What the statements that are new beside old tests do to them. */
export function neighbours(was: Outline, now: Outline, pairs: Pairs): Difference[] {
  const kept = now.pieces.filter((it) => pairs.get(it)?.file === was);
  const taken = new Map(kept.map((piece) => [piece, freeIn(piece.shape)]));
  const variables = new Set(was.pieces.flatMap(({ name }) => name ?? []));
  const known = new Set(was.pieces.map(({ shape }) => shape.key));
  const isScript = kept.some(isPlain) && !kept.some(({ role }) => role === "test");
  const names = new Set(was.names.keys());
  const shared = now.pieces.flatMap((it) => (it.name && !names.has(it.name) ? it.name : []));
  return now.pieces.flatMap((added): Difference | Difference[] => {
    if (
      !/^(support|setUp)$/.test(added.role) ||
      pairs.get(added)?.file === was ||
      known.has(added.shape.key)
    )
      return [];
    if (mocksImport(added.shape, was, now)) return { kind: "replaced", after: added.node };
    const reached = kept.filter(
      (it) => isBeside(it, added) && !(isScript && it.node.start < added.node.start),
    );
    const isSetUp = added.role === "setUp";
    // Set-up beside a test is judged as a part of that test.
    if (reached.length === 0 || (isSetUp && reached.some(({ role }) => role === "test"))) return [];
    const reads = new Set(reached.flatMap((it) => taken.get(it) ?? []));
    if (configures(added, reads)) return { kind: "gained", after: added.node };
    const fresh = new Set([...shared, ...declaredIn(added.shape)].filter((it) => !reads.has(it)));
    const setting: Setting = {
      was,
      now,
      names,
      reads,
      variables,
      fresh,
      contexts: new Set(),
      isInTest: isSetUp,
    };
    const statements = isSetUp
      ? (bodyOf(added.shape)?.parts ?? [])
      : added.name
        ? added.shape.parts
        : [added.shape];
    return statements.flatMap((it) => {
      const kind = harmOf(it, setting);
      return kind ? { kind, after: it.node } : [];
    });
  });
}
