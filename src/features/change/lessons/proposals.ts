import type { App } from "../../../app/app.ts";
import type { Remark } from "../../../app/kind.ts";
import type { RunListing } from "../../../kernel/engine.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { lastPart } from "../../../kernel/text.ts";
import { changeOutline } from "../record.ts";
import { idOf, readLessons, type Stored } from "./store.ts";

const MAX_PROPOSALS = 20;
const LISTED_FOR_MS = 30 * 24 * 3_600_000;

export interface Proposal {
  readonly id: string;
  readonly text: string;
  /** The change that it came from. */
  readonly run: string;
}

const proposedBy = ({ summary }: RunListing): readonly string[] =>
  changeOutline(summary).change?.lessons ?? [];

/** Of one repository's changes, newest first, what the person has neither kept nor dropped. */
export function openProposals(
  changes: readonly RunListing[],
  { kept, dropped }: Stored,
): Proposal[] {
  const seen = new Set([...kept.map(idOf), ...dropped]);
  return changes
    .filter(({ updatedAt }) => updatedAt > Date.now() - LISTED_FOR_MS)
    .flatMap((it) => proposedBy(it).map((text) => ({ id: idOf(text), text, run: it.id })))
    .filter(({ id }) => !seen.has(id) && seen.add(id))
    .slice(0, MAX_PROPOSALS);
}

/** For the morning's page, over every repository. */
export async function remarksOn(app: App, changes: readonly RunListing[]): Promise<Remark[]> {
  const proposers = changes.filter((it) => proposedBy(it).length > 0);
  const remarks: Remark[] = [];
  for (const gitDir of new Set(proposers.flatMap(({ summary }) => summary.repo ?? []))) {
    const own = proposers.filter(({ summary }) => summary.repo === gitDir);
    const repo = own[0]?.summary.root ?? gitDir;
    // A list that is damaged must not hide the rest of the page.
    const stored = await readLessons(app, gitDir).catch(() => ({ kept: [], dropped: [] }));
    for (const { id: lesson, text, run } of openProposals(own, stored))
      remarks.push({
        about: run,
        message: `It proposes a lesson for ${lastPart(repo)}: ${text}`,
        remedies: [
          remedy("Tell later agents so", "keep_lesson", { lesson, repo }),
          remedy("Drop it", "drop_lesson", { lesson, repo }),
        ],
      });
  }
  return remarks;
}
