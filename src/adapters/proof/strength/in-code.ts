import { detailsAt } from "../languages/details.ts";
import type { Breakage } from "../languages/faults.ts";
import type { Node } from "../languages/node.ts";
import { spliced } from "../languages/splice.ts";
import {
  type Candidate,
  goneWhole,
  has,
  isLayout,
  isToken,
  nodesOf,
  type ParsedFile,
  spelling,
  undone,
  within,
} from "./hunks.ts";

// Which of the ways to break a file's new code are worth trying.

const MAX_ON_A_LINE = 4;

const MAX_DETAILS_ON_A_LINE = 8;

/** One table of values would otherwise take all of the time. */
const MAX_LITERALS_IN_A_STATEMENT = 3;

const IS_STUB = /^(pass|break|raise NotImplemented\w*|panic|todo|unimplemented)\b|^[\s(){};]*$/;

export function inCode(file: ParsedFile): Candidate[] {
  const { faults, probes } = file.now.language;
  const old = nodesOf(file.was).filter(isToken);
  const nodes = nodesOf(file.now);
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
export function counter<K>(): (key: K) => number {
  const seen = new Map<K, number>();
  return (key) => seen.set(key, (seen.get(key) ?? 0) + 1).get(key) ?? 0;
}
