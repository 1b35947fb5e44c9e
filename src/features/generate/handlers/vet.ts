import type { Secrets } from "../../../adapters/files/secrets.ts";
import { clip } from "../../../kernel/text.ts";
import type { Edit } from "./blocks.ts";
import { loosening, looseningOfSamples } from "./loosening.ts";
import { clashOf, matching, pathFault } from "./paths.ts";
import type { ProjectType } from "./project-type.ts";

const MAX_EDITS = 500;

/** What a reply holds, by the time it is read, where it had a credential. */
const BLANK = "[redacted]";

export interface Standard {
  readonly secrets: Secrets;
  readonly type: Pick<ProjectType, "output" | "protected" | "samples">;
  readonly existing: readonly string[];
  /** Gives a file without its last newline. */
  read(path: string): Promise<string>;
  /** The files whose tests may not even be rewritten. */
  readonly settled: readonly string[];
  readonly earlier: readonly Edit[];
}

interface Vetted {
  /** With the earlier ones, and without any that changes nothing. */
  readonly accepted: readonly Edit[];
  /** Why each of the others was not, for the model to read. */
  readonly refused: readonly string[];
  /** One of those would have weakened the tests or the checks. */
  readonly loosens: boolean;
  /** Tests that accepted edits rewrite, for a person to know of. */
  readonly rewrites: readonly string[];
}

/** Decides which of a model's edits may enter the project. A refused one never touches the disk. */
export async function vet(edits: readonly Edit[], standard: Standard): Promise<Vetted> {
  const { secrets, type, existing, settled } = standard;
  const accepted = new Map(standard.earlier.map((edit) => [edit.path, edit]));
  const refused: string[] = [];
  const rewrites: string[] = [];
  let loosens = false;
  const refuse = (path: string, why: string): void =>
    void refused.push(`${JSON.stringify(clip(path, 200))} was refused. ${why}`);

  const [isOutput, isProtected] = [matching(type.output), matching(type.protected)];
  const isSample = matching(type.samples ?? []);
  for (const { path, text: sent } of edits.slice(0, MAX_EDITS)) {
    const before = existing.includes(path) ? await standard.read(path) : null;
    const text = sent && unblanked(sent, before ?? "", secrets);
    const edit = { path, text };
    const after = text?.replace(/\n$/, "") ?? null;
    accepted.delete(path);
    if (after === before) continue;

    const others = [...existing, ...accepted.keys()].filter(
      (it) => accepted.get(it)?.text !== null,
    );
    const unfit =
      pathFault(path, isOutput) ?? contentFault(edit, others, secrets) ?? blankFault(text, before);
    if (unfit) {
      refuse(path, `It ${unfit}.`);
      continue;
    }
    const change = { path, before, after };
    const { fault, rewrite } = isSample(path)
      ? looseningOfSamples(change)
      : await loosening(change, secrets);
    const looser = isProtected(path)
      ? "It holds settings of the checks, and must stay as it is."
      : (fault ?? (settled.includes(path) ? rewrite : null));
    if (looser) refuse(path, looser);
    else accepted.set(path, edit);
    if (rewrite && !looser) rewrites.push(`${path}: ${rewrite}`);
    loosens ||= looser !== null;
  }
  if (edits.length > MAX_EDITS) refused.push(`Only the first ${MAX_EDITS} files were read.`);
  return { accepted: [...accepted.values()], refused, loosens, rewrites };
}

/** Puts back the lines that the file already had, such as a template's sample database address. */
function unblanked(text: string, before: string, secrets: Secrets): string {
  if (!text.includes(BLANK)) return text;
  const originals = new Map(before.split("\n").map((line) => [secrets.redact(line), line]));
  return text.replace(/^.+$/gm, (line) => originals.get(line) ?? line);
}

/** Such a file may well build, and yet it is not what the model wrote. */
function blankFault(text: string | null, before: string | null): string | null {
  const old = new Set(before?.split("\n"));
  const at = text?.split("\n").findIndex((line) => line.includes(BLANK) && !old.has(line)) ?? -1;
  return at < 0
    ? null
    : `has \`${BLANK}\` on line ${at + 1}, which Drover puts in place of a key, or of a password in a URL, even a made-up one. Write that line with none of these`;
}

function contentFault({ path, text }: Edit, others: string[], secrets: Secrets): string | null {
  if (text === null) return null;
  const clash = clashOf(path, others);
  if (clash) return `cannot stand beside ${clash}`;
  const secret = secrets.find(text, false)[0]?.kind ?? null;
  return secret && `holds ${secret}`;
}
