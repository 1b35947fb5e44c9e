import { readCode } from "../languages/all.ts";
import { detailsAt } from "../languages/details.ts";
import type { Breakage } from "../languages/faults.ts";
import type { Language } from "../languages/language.ts";
import type { Node } from "../languages/node.ts";
import { type Probeable, withProbes } from "../languages/probed.ts";
import { type Splice, spliced } from "../languages/splice.ts";
import { asides, putBack } from "./asides.ts";
import { ofOtherFile, undoneByLines } from "./by-lines.ts";
import type { ChangedFile } from "./changed.ts";
import type { Fault } from "./fault.ts";
import {
  type Candidate,
  goneWhole,
  has,
  isLayout,
  isToken,
  spelling,
  undone,
  within,
} from "./hunks.ts";

// The faults that are worth trying in a change, and the probes that tell which of them tests reach.

const MAX_ON_A_LINE = 4;

const MAX_DETAILS_ON_A_LINE = 8;

/** One table of values would otherwise take all of the time. */
const MAX_LITERALS_IN_A_STATEMENT = 3;

/** No person writes a deeper tree, and the rules go down it by recursion. */
const MAX_DEPTH = 200;

const IS_STUB = /^(pass|break|raise NotImplemented\w*|panic|todo|unimplemented)\b|^[\s(){};]*$/;

export interface Plan {
  /** The first fault of every line comes before any line's second. */
  readonly faults: readonly Fault[];
  /** How many files were read for them. */
  readonly files: number;
  /** The functions that changed. */
  readonly names: readonly string[];
  /** The changed files with probes in them, which write to `folder`. */
  probed(folder: string): Map<string, string>;
}

interface Probed extends Probeable {
  readonly ids: Map<Node, number>;
}

export async function planFaults(files: readonly ChangedFile[]): Promise<Plan> {
  const faults: Fault[] = [];
  const names = new Set<string>();
  const probed: Probed[] = [];
  let lastId = 0;
  for (const file of files) {
    const { path, before, after } = file;
    if (file.isAside) {
      faults.push(...ofOtherFile(file));
      continue;
    }
    const [was, now] = [await readCode(path, before), await readCode(path, after)];
    if (!was || !now || [was, now].some(({ root }) => isTooDeep(root))) {
      faults.push(...undoneByLines(file));
      continue;
    }
    const { language, root } = now;
    const ids = new Map<Node, number>();
    probed.push({ path, text: after, root, language, ids });
    const probesOf = (nodes: readonly Node[]): number[] => {
      const { canProbe } = language.probes;
      const sites = nodes.map((node) => (canProbe(node) ? node : node.closest(canProbe)));
      if (sites.includes(undefined)) return [];
      return [...new Set(sites)].flatMap((site) => {
        if (site && !ids.has(site)) ids.set(site, ++lastId);
        return (site && ids.get(site)) ?? [];
      });
    };
    // This one tells whether the file is loaded at all.
    probesOf(root.parts.filter(language.probes.canProbe).slice(-1));
    const found = [
      ...candidates(file, was.root, root, language),
      ...asides(file, was, now, files),
      ...putBack(file, was, now, files),
    ];
    for (const {
      line,
      words,
      splice,
      nodes,
      undoes,
      isAside = false,
      standsAlone = false,
    } of found) {
      const owners = functionsAround(nodes[0], language);
      for (const name of owners.flatMap(nameOf)) names.add(name);
      faults.push({
        ...{ file: path, line, words, undoes, isAside, standsAlone },
        original: splice ? `\n${language.faults.commented(linesOf(after, splice))}\n` : "",
        probes: probesOf(nodes),
        scope: `${path}:${owners.at(-1)?.line ?? 0}`,
        async text() {
          if (!splice) return null;
          const text = spliced(after, [splice]);
          const isUnsound = !now.hasError && (await readCode(path, text))?.hasError;
          return isUnsound ? null : (language.faults.unchecked?.(text) ?? text);
        },
      });
    }
  }
  return {
    faults: inTurns(faults),
    files: files.filter(({ isAside }) => !isAside).length,
    names: [...names],
    probed: (folder) =>
      new Map(
        probed.flatMap((it) =>
          withProbes(
            it,
            [...it.ids].map(([node, id]) => ({ node, id })),
            { folder },
          ),
        ),
      ),
  };
}

function linesOf(text: string, { start, end }: Splice): string {
  const last = text.indexOf("\n", Math.max(start, end - 1));
  return text.slice(text.slice(0, start).lastIndexOf("\n") + 1, last < 0 ? undefined : last);
}

function isTooDeep(root: Node): boolean {
  let level = [root];
  for (let depth = 0; depth < MAX_DEPTH; depth++) level = level.flatMap(({ children }) => children);
  return level.length > 0;
}

function candidates(
  file: ChangedFile,
  was: Node,
  now: Node,
  { faults, probes }: Language,
): Candidate[] {
  const old = [...was.walk(faults.leftOut(was))].filter(isToken);
  const nodes = [...now.walk(faults.leftOut(now))];
  const tokens = nodes.filter(isToken);
  const breakages = nodes.filter(({ isNamed }) => isNamed).flatMap(faults.at);
  const details = nodes.flatMap((it) => (it.isNamed ? detailsAt(it, faults.nothing) : []));
  const isLeftIn = new Set(nodes);
  const statements = nodes.filter(probes.canProbe);
  return file.hunks.flatMap((hunk) => {
    const [lost, gained] = [within(old, hunk.before), within(tokens, hunk.after)];
    if (spelling(lost) === spelling(gained)) return [];
    const isInside = ({ node }: Breakage): boolean =>
      isLeftIn.has(node) && has(hunk.after, node.line);
    const broken = fewest(breakages.filter(isInside)).map(candidateOf);
    if (
      gained.length === 0 &&
      lost.every((it) => isLayout(it) || goneWhole(it, hunk.before, faults))
    )
      return [];
    const edited = statements.filter(({ line }) => has(hunk.after, line));
    const finer = fewestDetails(details.filter(isInside)).map(candidateOf);
    const all = [...broken, ...unbroken(edited, broken), ...finer];
    if (lost.length === 0 && broken.length > 0) return all;
    const undo = { ...undone(file, hunk), nodes: gained, undoes: true };
    const text = spliced(file.after, [undo.splice]);
    const isRepeat = all.some(({ splice }) => splice && spliced(file.after, [splice]) === text);
    return isRepeat ? all : [{ ...undo, line: gained[0]?.line ?? undo.line }, ...all];
  });
}

function candidateOf({ node, splice, words }: Breakage): Candidate {
  return { line: node.line, words, splice, undoes: false, nodes: [node] };
}

/** The first statement of each branch that has no fault in it, and could otherwise never run unnoticed. */
function unbroken(statements: readonly Node[], broken: readonly Candidate[]): Candidate[] {
  const covered = new Set<Node | null>();
  for (const { nodes } of broken)
    for (let it = nodes[0] ?? null; it; it = it.parent) covered.add(it);
  return statements.flatMap((node) => {
    if (!node.parent?.parent || covered.has(node.parent) || IS_STUB.test(node.text)) return [];
    covered.add(node.parent);
    return { line: node.line, words: "", splice: null, nodes: [node], undoes: false };
  });
}

/** Leaves out a value where its line has better faults, and all past the limits. */
function fewest(breakages: readonly Breakage[]): Breakage[] {
  const busy = new Set(breakages.filter((it) => !it.isLiteral).map(({ node }) => node.line));
  const turnOf = counter<Node | number>();
  const fits = (key: Node | number, most: number): boolean => turnOf(key) <= most;
  return breakages.filter(({ node, isLiteral }) => {
    if (!isLiteral) return fits(node.line, MAX_ON_A_LINE);
    const statement = node.closest(({ type }) => /_(statement|declaration|item)$/.test(type));
    const isMessage = /^(throw|raise)/.test(statement?.type ?? "");
    const isWanted = !isMessage && !busy.has(node.line);
    return isWanted && fits(statement ?? node, MAX_LITERALS_IN_A_STATEMENT);
  });
}

function fewestDetails(details: readonly Breakage[]): Breakage[] {
  const turnOf = counter<number>();
  return details.filter(({ node }) => turnOf(node.line) <= MAX_DETAILS_ON_A_LINE);
}

/** Gives what says how many times it has now been given a key. */
function counter<K>(): (key: K) => number {
  const seen = new Map<K, number>();
  return (key) => seen.set(key, (seen.get(key) ?? 0) + 1).get(key) ?? 0;
}

/** From the innermost. */
function functionsAround(node: Node | undefined, language: Language): Node[] {
  const owner = node?.closest(language.faults.isFunction);
  return owner ? [owner, ...functionsAround(owner, language)] : [];
}

const nameOf = (owner: Node): string[] =>
  [(owner.child("name") ?? owner.parent?.child("name"))?.text ?? []].flat();

function inTurns(faults: readonly Fault[]): Fault[] {
  const turnOf = counter<string>();
  return faults
    .map((fault) => ({ fault, onLine: turnOf(`${fault.line} ${fault.file}`) }))
    .map((it) => ({ ...it, inScope: turnOf(`${it.fault.scope} ${it.onLine}`) }))
    .sort((a, b) => a.onLine - b.onLine || a.inScope - b.inScope)
    .map(({ fault }) => fault);
}
