import { invariant } from "../../../kernel/errors.ts";
import type { QueueDraft } from "./events.ts";
import { type Entry, entryOf, type Job, TRANSITIONS } from "./state.ts";

export function change(draft: QueueDraft, id: string, changes: Partial<Entry>): void {
  const from = entryOf(draft.state, id)?.state ?? "merged";
  const { state: to = from } = changes;
  const allowed: readonly string[] = TRANSITIONS[from];
  invariant(to === from || allowed.includes(to), `an entry cannot go from ${from} to ${to}`);
  draft.add({ type: "entry.changed", id, changes });
}

/** With a name, it begins a step of its own. */
export function beginJob(
  draft: QueueDraft,
  { id, title }: Pick<Entry, "id" | "title">,
  work: Job["work"],
  name?: string,
): void {
  const { serial, visits, jobs } = draft.state;
  const key = `${serial + 1}-${id}`;
  const step = name ? { key, name } : (jobs[id]?.step ?? null);
  draft.add({ type: "job.began", id, job: { key, step, work } });
  if (name)
    draft.add({
      type: "step.began",
      key,
      name,
      visit: (visits[name] ?? 0) + 1,
      detail: { change: id, title },
    });
}

export function endJob(draft: QueueDraft, id: string, outcome: string, summary: string): void {
  const job = draft.state.jobs[id];
  if (!job) return;
  if (job.step)
    draft.add({ type: "step.ended", ...job.step, outcome, summary: `${id}: ${summary}` });
  draft.add({ type: "job.ended", id });
}

/** Has these entries looked at again. */
export function lookAt(draft: QueueDraft, entries: readonly Entry[], resume: boolean): void {
  for (const entry of entries.filter(({ id }) => !draft.state.jobs[id])) {
    change(draft, entry.id, { state: "new" });
    beginJob(draft, entry, { do: "follow", resume });
  }
}
