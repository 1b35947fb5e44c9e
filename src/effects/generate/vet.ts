import { clip } from "../../kernel/text.ts";
import { secretIn } from "../files/secrets.ts";
import type { World } from "../files/world.ts";
import type { Edit } from "./blocks.ts";
import { loosening } from "./loosening.ts";
import { clashOf, matches, pathFault } from "./paths.ts";
import type { Project } from "./project.ts";
import type { ProjectType } from "./project-type.ts";

const MAX_EDITS = 500;

interface Vetted {
  /** With the earlier ones, and without any that changes nothing. */
  readonly accepted: readonly Edit[];
  /** Why each of the others was not, for the model to read. */
  readonly refused: readonly string[];
  /** One of those would have weakened the tests or the checks. */
  readonly loosens: boolean;
}

/** Decides which of a model's edits may enter the project. A refused one never touches the disk. */
export async function vet(
  edits: readonly Edit[],
  against: { world: World; type: ProjectType; project: Project; earlier: readonly Edit[] },
): Promise<Vetted> {
  const { world, type, project, earlier } = against;
  const existing = await project.files();
  const accepted = new Map(earlier.map((edit) => [edit.path, edit]));
  const refused: string[] = [];
  let loosens = false;
  const remaining = (): string[] =>
    [...existing.keys(), ...accepted.keys()].filter((path) => accepted.get(path)?.text !== null);

  for (const edit of edits.slice(0, MAX_EDITS)) {
    const { path, text } = edit;
    const before = existing.has(path) ? await project.read(path) : null;
    accepted.delete(path);
    if ((text?.replace(/\n$/, "") ?? null) === before) continue;
    const clash = text !== null && clashOf(path, remaining());
    const unfit =
      pathFault(path, type.output) ??
      (clash ? `cannot stand beside ${clash}` : secretFault(world, text ?? ""));
    const looser = matches(path, type.protected)
      ? "holds settings of the checks, and must stay as it is"
      : loosening(path, before, text);
    if (unfit ?? looser) refused.push(`${JSON.stringify(clip(path, 200))} was refused: it ${unfit ?? looser}.`);
    else accepted.set(path, edit);
    loosens ||= !unfit && looser !== null;
  }
  if (edits.length > MAX_EDITS) refused.push(`Only the first ${MAX_EDITS} files were read.`);
  return { accepted: [...accepted.values()], refused, loosens };
}

function secretFault({ secrets }: World, text: string): string | null {
  const kind = secrets.appearIn(text) ? "a secret from the environment" : secretIn(text);
  return kind && `holds ${kind}`;
}
