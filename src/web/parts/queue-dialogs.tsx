import type { ReactNode } from "react";
import type { RunBrief, Standing } from "../../client/index.ts";
import type { Told } from "../remedies.ts";
import { api } from "../session.ts";
import { useDataOnce } from "../use-data.ts";
import { lastPart, plural } from "../words.ts";
import { proofWord } from "./badge.tsx";
import { Dialog, Field, type Fields, FormDialog, Line, Tick } from "./dialog.tsx";
import { Problem } from "./page.tsx";

interface Props {
  readonly run: Standing;
  onClose(): void;
}

export type Entry = NonNullable<RunBrief["queue"]>["entries"][number];

/** A stop, or a start that did not list it, has left it for the next start. Nobody skipped it. */
export const isPutOff = ({ state, reason }: Entry): boolean =>
  state === "skipped" && ["stopped", "not_listed"].includes(reason?.code ?? "");

const METHODS = {
  squash: "Squash into one commit",
  merge: "Make a merge commit",
  rebase: "Rebase its commits",
} as const;

const optionsOf = (labels: Readonly<Record<string, string>>): ReactNode =>
  Object.entries(labels).map(([value, words]) => (
    <option key={value} value={value}>
      {words}
    </option>
  ));

export const methodIn = ({ method }: Fields): keyof typeof METHODS | undefined =>
  method as keyof typeof METHODS | undefined;

export function Method({ advised }: { advised?: string | undefined }): ReactNode {
  return (
    <Field label="How">
      <select name="method" defaultValue={advised}>
        <option value="">As configured</option>
        {optionsOf(METHODS)}
      </select>
    </Field>
  );
}

const MODES = {
  "cherry-pick-ladder": "Pull requests, for you to merge",
  "stacked-prs": "Stacked pull requests, for you to merge",
  "merge-auto": "Merge each as it completes, without asking",
} as const;

export const UNCHECKED = <Tick name="unchecked">Merge although no check was run</Tick>;

function Unread({ problem, onClose }: { problem: Told | null; onClose(): void }): ReactNode {
  if (!problem) return null;
  return (
    <Dialog title="The queue cannot be read" onClose={onClose}>
      <Problem reason={problem} />
    </Dialog>
  );
}

function Order({ changes }: { changes: readonly RunBrief[] }): ReactNode {
  return (
    <ol className="bullets">
      {changes.map(({ id, title, repo, status, change }) => {
        const verdict = change?.accepted ? "accepted" : proofWord(change?.proof);
        const standing = change?.merged ? "merged" : status === "cancelled" ? status : verdict;
        const facts = [repo && lastPart(repo), change?.commit?.slice(0, 7), standing];
        return (
          <li key={id}>
            {title} <span className="muted">({facts.filter(Boolean).join(", ")})</span>
          </li>
        );
      })}
    </ol>
  );
}

/** The changes are read once, as it opens, and only the commits that it then shows are merged. */
export function MergeQueueDialog({ run, onClose }: Props): ReactNode {
  const entries =
    run.queue?.entries.filter(
      ({ state, branch }) => branch && ["done", "halted"].includes(state),
    ) ?? [];
  const { value: changes, problem } = useDataOnce(() =>
    Promise.all(entries.map(({ id }) => api.run(id))),
  );
  if (!changes) return <Unread problem={problem} onClose={onClose} />;
  const commits = Object.fromEntries(changes.map(({ id, change }) => [id, change?.commit ?? null]));
  return (
    <FormDialog
      title={`Merge ${plural(changes.length, "change")}?`}
      verb="Merge"
      done="The merge is under way."
      send={(fields, key) =>
        api.queue.merge(
          {
            queue: run.id,
            commits,
            method: methodIn(fields),
            allowUnchecked: Boolean(fields.unchecked),
          },
          { key },
        )
      }
      onClose={onClose}
    >
      <p>They merge in this order. That cannot be undone.</p>
      <Order changes={changes} />
      <Method />
      {changes.some(({ change }) => change?.proof?.verdict === "unchecked") && UNCHECKED}
    </FormDialog>
  );
}

/** It too reads the queue once, and only the entries that it then shows are run. */
export function StartQueueDialog({ onClose }: Props): ReactNode {
  const { value, problem } = useDataOnce(() => api.queue.get());
  if (!value) return <Unread problem={problem} onClose={onClose} />;
  // One that was given up is listed too, or the queue would wait for a start that lists it.
  const listed =
    value.queue?.queue?.entries.filter(
      (it) => it.state !== "skipped" || it.rejected || isPutOff(it),
    ) ?? [];
  const isDue = ({ state, rejected }: Entry): boolean =>
    state !== "merged" && !rejected && (state !== "done" || value.defaultMode === "merge-auto");
  const due = new Set(listed.filter(isDue).map(({ id }) => id));
  const changes = value.changes.filter(({ id }) => due.has(id));
  return (
    <FormDialog
      title={`Run ${plural(changes.length, "change")}?`}
      about={value.queue?.id}
      verb="Start"
      done="The queue has started."
      send={({ mode, parallel, at, deadline, quota, untried }, key) =>
        api.queue.start(
          {
            changes: listed.map(({ id }) => id),
            mode: mode as keyof typeof MODES,
            parallel: parallel ? Number(parallel) : undefined,
            at,
            deadline,
            quota: quota ? Number(quota) : undefined,
            rehearse: !untried,
          },
          { key },
        )
      }
      onClose={onClose}
    >
      <Order changes={changes} />
      <Field label="Mode">
        <select name="mode" defaultValue={value.defaultMode ?? undefined}>
          {optionsOf(MODES)}
        </select>
      </Field>
      <div className="pair">
        <Field label="At a time">
          <input name="parallel" type="number" min="1" placeholder="One, each on the last" />
        </Field>
        <Field label="Quota, in % of a limit">
          <input name="quota" type="number" min="1" max="100" placeholder="As configured" />
        </Field>
      </div>
      <div className="pair">
        <Line name="at" label="Begin at" hint="23:00, 2h or now" />
        <Line name="deadline" label="Begin none after" hint="07:00, or 8h" />
      </div>
      <Tick name="untried">Do not try signing, pushing and the forge first</Tick>
    </FormDialog>
  );
}

export function SkipDialog(props: { queue: string; entry: Entry; onClose(): void }): ReactNode {
  const { queue, entry, onClose } = props;
  const request = { queue, change: entry.id };
  const { value, problem } = useDataOnce(() => api.queue.previewSkip(request));
  if (!value) return <Unread problem={problem} onClose={onClose} />;
  return (
    <FormDialog
      title="Skip this change?"
      verb="Skip it"
      done="Skipped. Undo takes it back."
      send={(_, key) => api.queue.skip(request, { key })}
      onClose={onClose}
    >
      <p>
        The queue passes over <strong>{entry.title}</strong>. Its work is kept, and you can undo
        this.
      </p>
      <ul className="bullets">
        {value.effects.map((effect) => (
          <li key={effect}>{effect}</li>
        ))}
      </ul>
    </FormDialog>
  );
}
