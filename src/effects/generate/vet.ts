import { clip } from "../../kernel/text.ts";
import { type Secrets, secretIn } from "../files/secrets.ts";
import type { Edit } from "./blocks.ts";
import { loosening } from "./loosening.ts";
import { clashOf, matches, pathFault } from "./paths.ts";
import type { ProjectType } from "./project-type.ts";

const MAX_EDITS = 500;

export interface Standard {
  readonly secrets: Secrets;
  readonly type: Pick<ProjectType, "output" | "protected">;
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

  for (const edit of edits.slice(0, MAX_EDITS)) {
    const { path, text } = edit;
    const before = existing.includes(path) ? await standard.read(path) : null;
    const after = text?.replace(/\n$/, "") ?? null;
    accepted.delete(path);
    if (after === before) continue;

    const others = [...existing, ...accepted.keys()].filter(
      (it) => accepted.get(it)?.text !== null,
    );
    const unfit = pathFault(path, type.output) ?? contentFault(edit, others, secrets);
    if (unfit) {
      refuse(path, `It ${unfit}.`);
      continue;
    }
    const { fault, rewrite } = loosening({ path, before, after }, secrets);
    const looser = matches(path, type.protected)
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

function contentFault({ path, text }: Edit, others: string[], secrets: Secrets): string | null {
  if (text === null) return null;
  const clash = clashOf(path, others);
  if (clash) return `cannot stand beside ${clash}`;
  const secret = secrets.appearIn(text) ? "a secret from the environment" : secretIn(text);
  return secret && `holds ${secret}`;
}
