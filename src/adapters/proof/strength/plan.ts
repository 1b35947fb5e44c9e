import { readCode } from "../languages/all.ts";
import type { Breakage, FaultRules } from "../languages/faults.ts";
import type { Language } from "../languages/language.ts";
import type { Node } from "../languages/node.ts";
import type { Probe } from "../languages/probes.ts";
import { type Splice, spliced } from "../languages/splice.ts";
import { bearerOf } from "../languages/syntax.ts";
import type { ChangedFile, Hunk, Lines } from "./changed.ts";

// The faults that are worth trying in a change, and the probes that tell which of them tests reach.

const MAX_ON_A_LINE = 4;

/** One table of values would otherwise take all of the time. */
const MAX_LITERALS_IN_A_STATEMENT = 3;

/** No person writes a deeper tree, and the rules go down it by recursion. */
const MAX_DEPTH = 200;

/** In a language that Drover cannot parse. */
const SAYS_NOTHING =
  /^(\/\/|#(?!\s*(define|if|else|endif|undef))|--( |$)|\/\*|\*( |\/|$)|(import|using|require|require_relative|package) |$)/;

const IS_STUB = /^(pass|break|raise NotImplemented\w*|panic|todo|unimplemented)\b|^[\s(){};]*$/;

export interface Fault {
  readonly file: string;
  readonly line: number;
  /** Such as "`>=` can become `>`". */
  readonly words: string;
  /** It puts a hunk back as the base has it. */
  readonly undoes: boolean;
  /** No other fault stands in for it, should it not build. */
  readonly standsAlone: boolean;
  /** It can matter only if one of these runs. Empty where that cannot be told. */
  readonly probes: readonly number[];
  /** The same for the faults of one function. */
  readonly scope: string;
  /**
   * The lines that it alters, as a comment for the end of the file. With that, a test that only
   * looks for words in the source still finds them.
   */
  readonly original: string;
  /** The file with the fault in it, or null if that is not good syntax, or only its probes are wanted. */
  text(): Promise<string | null>;
}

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

interface Probed {
  readonly path: string;
  readonly text: string;
  readonly root: Node;
  readonly language: Language;
  readonly ids: Map<Node, number>;
}

export async function planFaults(files: readonly ChangedFile[]): Promise<Plan> {
  const faults: Fault[] = [];
  const names = new Set<string>();
  const probed: Probed[] = [];
  let lastId = 0;
  for (const file of files) {
    const { path, before, after } = file;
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
    for (const { line, words, splice, nodes, undoes } of candidates(
      file,
      was.root,
      root,
      language,
    )) {
      const owners = functionsAround(nodes[0], language);
      for (const name of owners.flatMap(nameOf)) names.add(name);
      faults.push({
        ...{ file: path, line, words, undoes, standsAlone: false },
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
    files: files.length,
    names: [...names],
    probed: (folder) => new Map(probed.flatMap((it) => withProbes(it, folder))),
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

interface Candidate {
  readonly line: number;
  readonly words: string;
  /** None where all that is asked is whether a test runs it. */
  readonly splice: Splice | null;
  /** The code that has to run for it to matter. */
  readonly nodes: readonly Node[];
  readonly undoes: boolean;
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
  const isLeftIn = new Set(nodes);
  const statements = nodes.filter(probes.canProbe);
  return file.hunks.flatMap((hunk) => {
    const [lost, gained] = [within(old, hunk.before), within(tokens, hunk.after)];
    if (spelling(lost) === spelling(gained)) return [];
    const inside = breakages.filter(({ node }) => isLeftIn.has(node) && has(hunk.after, node.line));
    const broken = fewest(inside).map(
      ({ node, splice, words }): Candidate => ({
        ...{ line: node.line, words, splice, undoes: false },
        nodes: [node],
      }),
    );
    if (
      gained.length === 0 &&
      lost.every((it) => isLayout(it) || isGoneWhole(it, hunk.before, faults))
    )
      return [];
    const edited = statements.filter(({ line }) => has(hunk.after, line));
    const all = [...broken, ...unbroken(edited, broken)];
    if (lost.length === 0 && broken.length > 0) return all;
    const undo = { ...undone(file, hunk), nodes: gained, undoes: true };
    const text = spliced(file.after, [undo.splice]);
    const isRepeat = broken.some(({ splice }) => splice && spliced(file.after, [splice]) === text);
    return isRepeat ? all : [{ ...undo, line: gained[0]?.line ?? undo.line }, ...all];
  });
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

/** Whether a token is in a definition that these lines hold all of. That leaves nothing to test. */
function isGoneWhole(token: Node, lines: Lines, faults: FaultRules): boolean {
  const isWhole = (it: Node): boolean =>
    has(lines, it.line) && faults.isDefinition(it) && has(lines, it.endLine);
  const bearer = bearerOf(token);
  const whole = isWhole(bearer) ? bearer : bearer.closest(isWhole);
  return whole !== undefined && !whole.closest(faults.isFunction);
}

/** The parser gives a string's escapes as its children, and the rest of it to no child. */
function isToken({ children, type, isComment, parent }: Node): boolean {
  if (isComment || parent?.isComment || parent?.type === "string_content") return false;
  return (children.length === 0 || type === "string_content") && parent !== null;
}

const has = ({ from, length }: Lines, line: number): boolean =>
  line >= from && line < from + length;

function within(tokens: readonly Node[], { from, length }: Lines): Node[] {
  const overlaps = (it: Node): boolean =>
    it.line < from + length && (it.line >= from || (it.end - it.start > 1 && it.endLine >= from));
  return length === 0 ? [] : tokens.filter(overlaps);
}

/** What no formatter changes. In Python, only its depth says which block a word is in. */
function spelling(tokens: readonly Node[]): string {
  const depthOf = (node: Node | undefined): number =>
    node ? 1 + depthOf(node.closest(({ type }) => type === "block")) : 0;
  return tokens
    .filter((it) => !isLayout(it))
    .map((it) => `${depthOf(it)} ${it.text.replaceAll("\r", "")}`)
    .join("\n");
}

/** The same characters count as the text of a string, and so does the comma of a tuple of one. */
function isLayout({ type, text, isNamed, parent }: Node): boolean {
  if (isNamed && !/^(string_(start|end)|jsx_text|empty_statement)$/.test(type)) return false;
  const makesTuple =
    /^(tuple|expression_list)/.test(parent?.type ?? "") && parent?.parts.length === 1;
  return /^([;'"]|\s*)$/.test(text) || (text === "," && !makesTuple);
}

/** Leaves out a value where its line has better faults, and all past the limits. */
function fewest(breakages: readonly Breakage[]): Breakage[] {
  const busy = new Set(breakages.filter((it) => !it.isLiteral).map(({ node }) => node.line));
  const counts = new Map<Node | number, number>();
  const fits = (key: Node | number, most: number): boolean =>
    (counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 0) <= most;
  return breakages.filter(({ node, isLiteral }) => {
    if (!isLiteral) return fits(node.line, MAX_ON_A_LINE);
    const statement = node.closest(({ type }) => /_(statement|declaration|item)$/.test(type));
    const isMessage = /^(throw|raise)/.test(statement?.type ?? "");
    const isWanted = !isMessage && !busy.has(node.line);
    return isWanted && fits(statement ?? node, MAX_LITERALS_IN_A_STATEMENT);
  });
}

function undone(
  file: ChangedFile,
  { before, after }: Hunk,
): { line: number; words: string; splice: Splice } {
  const [old, now] = [rangeOf(file.before, before), rangeOf(file.after, after)];
  const last = after.from + after.length - 1;
  const these = after.length === 1 ? "this line" : `lines ${after.from} to ${last}`;
  const words =
    after.length === 0
      ? "What was removed here can be put back"
      : before.length === 0
        ? `The change can do without ${these}`
        : `The edit of ${these} can be undone`;
  const text = file.before.slice(old.start, old.end).replace(/[^\n]$/, "$&\n");
  return { line: after.from, words, splice: { ...now, text } };
}

function rangeOf(text: string, { from, length }: Lines): Omit<Splice, "text"> {
  const lines = text.split(/(?<=\n)/);
  const start = lines.slice(0, from - 1).join("").length;
  return { start, end: start + lines.slice(from - 1, from - 1 + length).join("").length };
}

function undoneByLines(file: ChangedFile): Fault[] {
  const said = (text: string, lines: Lines): string => {
    const { start, end } = rangeOf(text, lines);
    const all = text.slice(start, end).split("\n");
    return all
      .map((it) => it.trim())
      .filter((it) => !SAYS_NOTHING.test(it))
      .join("\n");
  };
  return file.hunks
    .filter(({ before, after }) => said(file.before, before) !== said(file.after, after))
    .map((hunk) => {
      const { line, words, splice } = undone(file, hunk);
      return {
        ...{ file: file.path, line, words, undoes: true, standsAlone: true },
        original: "",
        probes: [],
        scope: file.path,
        text: async () => spliced(file.after, [splice]),
      };
    });
}

/** From the innermost. */
function functionsAround(node: Node | undefined, language: Language): Node[] {
  const owner = node?.closest(language.faults.isFunction);
  return owner ? [owner, ...functionsAround(owner, language)] : [];
}

const nameOf = (owner: Node): string[] =>
  [(owner.child("name") ?? owner.parent?.child("name"))?.text ?? []].flat();

function inTurns(faults: readonly Fault[]): Fault[] {
  const seen = new Map<string, number>();
  const turnOf = (key: string): number => seen.set(key, (seen.get(key) ?? 0) + 1).get(key) ?? 0;
  return faults
    .map((fault) => ({ fault, onLine: turnOf(`${fault.line} ${fault.file}`) }))
    .map((it) => ({ ...it, inScope: turnOf(`${it.fault.scope} ${it.onLine}`) }))
    .sort((a, b) => a.onLine - b.onLine || a.inScope - b.inScope)
    .map(({ fault }) => fault);
}

function withProbes(
  { path, text, root, language, ids }: Probed,
  folder: string,
): [string, string][] {
  if (ids.size === 0) return [];
  const probes: Probe[] = [...ids]
    .map(([node, id]) => ({ node, id }))
    .sort((a, b) => a.node.start - b.node.start || b.node.end - a.node.end);
  const probed = spliced(text, language.probes.splices(root, probes, folder));
  const beside = language.probes.beside?.(root, folder);
  const own: [string, string] = [path, language.faults.unchecked?.(probed) ?? probed];
  return beside ? [own, [path.replace(/[^/]*$/, beside.name), beside.text]] : [own];
}
