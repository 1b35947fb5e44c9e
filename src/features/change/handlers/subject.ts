import { parse } from "node:path/posix";
import type { Git } from "../../../adapters/git/git.ts";
import { kindOf } from "../../../adapters/proof/findings/kinds.ts";
import { clipWords } from "../../../kernel/text.ts";
import { COMMITLINT_FILE, type Demands, readCommitlint } from "./commitlint.ts";

// A commit's subject, or a pull request's title, in the form that the repository uses.

export interface SubjectStyle extends Omit<Demands, "isConventional"> {
  /** `fix(parser): …`, `parser: …`, or no prefix. */
  readonly form: "conventional" | "area" | "plain";
  /** `fix`, `Fix` or `FIX`. */
  readonly typeCase: "lower" | "capital" | "upper";
  readonly isCapitalised: boolean;
  readonly endsInStop: boolean;
}

const HISTORY = 50;
/** One commit is no habit. */
const FEWEST = 2;
const WIDTH = 72;

const CONVENTIONAL =
  /^(?:feat|feature|fix|docs?|style|refactor|perf|tests?|build|ci|chore|revert)(?:\((.+?)\))?!?: /i;
const AREA = /^(?![A-Z]+-\d+:)([\w./-]+)(?:\(.+?\))?!?: /;
/** Some standards are named as tickets are. */
const TICKET = /^\[?(?!(?:UTF|UCS|SHA|AES|CRC|ISO|IEEE|RFC|PEP|CVE)-)[A-Z]+-\d+/;

/** What tools write, and says nothing of how people do. */
const BY_TOOL = /^(Revert "|Merge |Bump \S+ from |v?\d+\.\d+\S*$)/;

export function styleOf(history: readonly string[], demands: Demands = {}): SubjectStyle {
  const subjects = history.filter((it) => !BY_TOOL.test(it));
  const isUsual = (pattern: RegExp, among = subjects): boolean =>
    among.filter((it) => pattern.test(it)).length * 2 > among.length;
  const isNew = subjects.length < FEWEST;
  const { isConventional, ...rest } = demands;
  const isTyped = isConventional || isNew || isUsual(CONVENTIONAL);
  const form = isTyped ? "conventional" : isUsual(AREA) ? "area" : "plain";
  const prefix = { conventional: CONVENTIONAL, area: AREA, plain: /^/ }[form];
  const alike = isNew ? [] : subjects.filter((it) => prefix.test(it));
  const words = alike.map((it) => it.replace(AREA, "").replace(/^\[.*?\]:? |^[A-Z]+-\d+:? /, ""));
  // commitlint wants its types as they are listed, whatever was written before it came.
  const typed = isConventional ? [] : alike;
  return {
    form,
    typeCase: isUsual(/^[A-Z]{2}/, typed)
      ? "upper"
      : isUsual(/^[A-Z]/, typed)
        ? "capital"
        : "lower",
    isCapitalised: isUsual(/^\P{L}*\p{Lu}/u, words),
    endsInStop: !isConventional && isUsual(/[^.]\.$/, words),
    scopes: alike.flatMap((it) => prefix.exec(it)?.[1] ?? []),
    ...rest,
  };
}

/** Learnt from the base, where no agent has had a say. */
export async function readStyle(git: Git, base: string): Promise<SubjectStyle> {
  const byPeople = ["--min-parents=1", "--max-parents=1", "--invert-grep", "--grep=^Drover-Run: "];
  const [subjects, names] = await Promise.all([
    git.list(["log", "-z", "--no-show-signature", "--format=%s", `-${HISTORY}`, ...byPeople, base]),
    git.list(["ls-tree", "--name-only", "-z", base]),
  ]);
  const name =
    names.find((it) => COMMITLINT_FILE.test(it)) ?? names.find((it) => it === "package.json");
  const config = name && (await git.ask(["cat-file", "blob", `${base}:${name}`]));
  return styleOf(subjects, config ? readCommitlint(name, config) : {});
}

export interface Work {
  readonly title: string;
  readonly type: string;
  /** The paths that it changes. */
  readonly paths: readonly string[];
  readonly ticket?: string | null;
}

/** A prefix that the title already has is kept, since the repository's own rules may demand it. */
export function subjectIn(style: SubjectStyle, work: Work, width = WIDTH): string {
  const { maxLength = width } = style;
  const title = clipWords(work.title, 500);
  const length = Math.min(width, maxLength);
  if (TICKET.test(title)) return clipWords(title, length);
  const own = ownPrefix(style, title);
  const words = cased(title.slice(own?.length).replace(/(?<!\.)\.$/, ""), style.isCapitalised);
  const ticket = work.ticket && !title.includes(work.ticket) ? `${work.ticket} ` : "";
  const stop = style.endsInStop && /[^.?!…。]$/.test(words) ? "." : "";
  return clipWords(`${own ?? prefixFor(style, work)}${ticket}${words}${stop}`, length);
}

function ownPrefix({ form, types }: SubjectStyle, title: string): string | undefined {
  if (form === "conventional" && !types) return CONVENTIONAL.exec(title)?.[0];
  const [prefix, name = ""] = AREA.exec(title) ?? [];
  return !types || types.includes(name) ? prefix : undefined;
}

/** A first word that is not a plain one, such as `API` or `parseDate`, is left as it is. */
function cased(words: string, isCapitalised: boolean): string {
  return words.replace(/^\p{L}(?=\p{Ll}*(-\p{Ll}+)*[,:]?(\s|$))/u, (first) =>
    isCapitalised ? first.toUpperCase() : first.toLowerCase(),
  );
}

function prefixFor(style: SubjectStyle, { type, paths }: Work): string {
  const { form, types = [type], needsScope, scopes = [] } = style;
  if (form === "plain") return "";
  if (form === "area") return `${areaOf(paths, scopes)}: `;
  const allowed =
    types.find((it) => it.toLowerCase().startsWith(type) || type.startsWith(it.toLowerCase())) ??
    types.find((it) => it === "chore") ??
    types[0] ??
    type;
  const spelt = { lower: allowed, capital: cased(allowed, true), upper: allowed.toUpperCase() };
  return `${spelt[style.typeCase]}${needsScope ? `(${areaOf(paths, scopes)})` : ""}: `;
}

/** A name that the repository has used and that the changed paths hold, or else the first file's. */
function areaOf(paths: readonly string[], known: readonly string[]): string {
  const code = paths.filter((it) => kindOf(it) === "source");
  const stems = [...code, ...paths].map((it) => parse(it));
  const isIn = (area: string): boolean =>
    stems.some(({ dir, name }) => `/${dir}/${name}/`.includes(`/${area}/`));
  return known.find(isIn) ?? stems[0]?.name ?? "all";
}
