import type { ComponentProps, ReactNode } from "react";
import type { Standing } from "../../client/index.ts";
import { api } from "../session.ts";
import { lastPart, plural } from "../words.ts";
import { Field, FormDialog, Tick, Words } from "./dialog.tsx";

type Form = Omit<ComponentProps<typeof FormDialog>, "onClose">;

const MODES = {
  "cherry-pick-ladder": "Pull requests, for you to merge",
  "stacked-prs": "Stacked pull requests, for you to merge",
  "merge-auto": "Merge each as it completes, without asking",
} as const;

function Order({ entries }: Pick<NonNullable<Standing["queue"]>, "entries">): ReactNode {
  return (
    <ol className="bullets">
      {entries.map(({ id, title, repo, verdict }) => (
        <li key={id}>
          {title}{" "}
          <span className="muted">({[lastPart(repo), verdict].filter(Boolean).join(", ")})</span>
        </li>
      ))}
    </ol>
  );
}

const UNCHECKED = <Tick name="unchecked">Merge although no check was run</Tick>;

function mergeForm({ id, title, change, queue }: Standing): Form {
  const form = { verb: "Merge", done: "The merge is under way." };
  if (queue) {
    const entries = queue.entries.filter(({ state }) => state === "done" || state === "halted");
    const only = entries.map((entry) => entry.id);
    return {
      ...form,
      title: `Merge ${plural(entries.length, "change")}?`,
      send: ({ unchecked }) =>
        api.queue.merge({ queue: id, only, allowUnchecked: Boolean(unchecked) }),
      children: (
        <>
          <p>They merge in this order. That cannot be undone.</p>
          <Order entries={entries} />
          {entries.some(({ verdict }) => verdict === "unchecked") && UNCHECKED}
        </>
      ),
    };
  }
  const commit = change?.commit ?? undefined;
  return {
    ...form,
    title: "Merge this change?",
    send: ({ unchecked }) => api.merge(id, { commit, allowUnchecked: Boolean(unchecked) }),
    children: (
      <>
        <p>
          <strong>{title}</strong>, at <code>{commit?.slice(0, 7)}</code>, goes into{" "}
          <code>{change?.base?.name}</code>. That cannot be undone.
        </p>
        {change?.proof?.verdict === "unchecked" && UNCHECKED}
      </>
    ),
  };
}

function startForm({ queue }: Standing): Form {
  const entries = queue?.entries.filter(({ state }) => state !== "skipped") ?? [];
  return {
    title: `Run ${plural(entries.length, "change")}?`,
    verb: "Start",
    done: "The queue has started.",
    send: ({ mode, parallel, deadline }) =>
      api.queue.start({
        mode: mode as keyof typeof MODES,
        parallel: parallel ? Number(parallel) : undefined,
        deadline,
      }),
    children: (
      <>
        <Order entries={entries} />
        <Field label="Mode">
          <select name="mode">
            {Object.entries(MODES).map(([mode, words]) => (
              <option key={mode} value={mode}>
                {words}
              </option>
            ))}
          </select>
        </Field>
        <div className="pair">
          <Field label="At a time">
            <input name="parallel" type="number" min="1" placeholder="One, each on the last" />
          </Field>
          <Field label="Begin none after">
            <input name="deadline" placeholder="07:00, or 8h" />
          </Field>
        </div>
      </>
    ),
  };
}

const FORMS: Readonly<Record<string, (run: Standing) => Form>> = {
  merge: mergeForm,
  start: startForm,
  resume: ({ id, raise }) => ({
    title: "Raise the budget",
    verb: "Raise it and resume",
    done: "Resumed.",
    send: ({ budget }) => api.resume(raise?.run ?? id, { budget }),
    children: (
      <Field label="New limit">
        <input name="budget" required defaultValue={raise?.budget} />
      </Field>
    ),
  }),
  revise: ({ id }) => ({
    title: "Revise this change",
    verb: "Send it back",
    done: "It is being revised.",
    send: ({ text = "" }) => api.revise(id, { text }),
    children: (
      <Words label="What should be different?" hint="It is reviewed and proved again afterwards." />
    ),
  }),
  steer: ({ id, loop }) => ({
    title: loop ? "Steer the loop" : "Steer the agent",
    verb: "Send",
    done: loop
      ? "The executor reads that before its next round."
      : "The agent goes on with your words.",
    send: ({ text = "", standing }) => api.steer(id, { text, standing: Boolean(standing) }),
    children: (
      <>
        <Words label="What should it know?" required />
        {loop && <Tick name="standing">Keep to this until the loop ends</Tick>}
      </>
    ),
  }),
  reject: ({ id, change }) => ({
    title: "Reject this change?",
    verb: "Reject",
    danger: true,
    done: "Rejected. Its work is kept.",
    send: ({ text }) => api.reject(id, { text }),
    children: (
      <>
        <p>
          {change?.pr ? "Its pull request is closed, and its" : "Its"} work is kept on its branch.
        </p>
        <Words label="Why, if you care to say" />
      </>
    ),
  }),
  cancel: ({ id, title, queue }) => ({
    title: queue ? "Stop the queue?" : "Cancel this run?",
    verb: queue ? "Stop the queue" : "Cancel the run",
    danger: true,
    done: "Stopped. Its work is kept.",
    send: () => api.cancel(id),
    children: (
      <p>
        <strong>{title}</strong> stops for good. Its work is kept.
      </p>
    ),
  }),
};

export function ActionDialog(props: { action: string; run: Standing; onClose(): void }): ReactNode {
  const form = FORMS[props.action]?.(props.run);
  return form && <FormDialog {...form} onClose={props.onClose} />;
}
