import type { ReactNode } from "react";
import type { Standing } from "../../client/index.ts";
import { RunBadge } from "../parts/badge.tsx";
import { Decision } from "../parts/decision.tsx";
import { Drawing } from "../parts/drawing.tsx";
import { Empty, Loaded, Page, Section } from "../parts/page.tsx";
import { type Entry, isPutOff } from "../parts/queue-dialogs.tsx";
import { Entries } from "../parts/queue-entries.tsx";
import { RemedyHost } from "../parts/remedy-host.tsx";
import { Meta, When } from "../parts/text.tsx";
import { href, route } from "../route.ts";
import { api } from "../session.ts";
import { overlay } from "../shortcuts.tsx";
import { useLiveData } from "../use-data.ts";
import { spent } from "../words.ts";

const MOST_QUEUES = 10;
const MOST_TITLES = 3;

const add = (): void => overlay.set("start");

/** The open or the latest queue, or the one whose id follows in the address. */
export function QueuePage(): ReactNode {
  const [, named] = route.use().path;
  return <OneQueue key={named} named={named} />;
}

function OneQueue({ named }: { named: string | undefined }): ReactNode {
  const data = useLiveData(["queue", named], async () => {
    const { queue, changes } = await api.queue.get({ queue: named });
    return { queue, changes, graph: queue && (await api.graph(queue.id)) };
  });
  const queue = data.value?.queue;
  const { mode, parallel, deadline, quota, goals = [] } = queue?.queue ?? {};
  const lead = queue && (
    <Meta>
      <a href={href("runs", queue.id)}>{queue.title}</a>
      {named && <When time={queue.createdAt} />}
      {mode}
      {mode && (parallel ? `${parallel} at a time` : "one at a time")}
      {deadline && `none begun after ${new Date(deadline).toLocaleString()}`}
      {quota && `quota ${quota.percent}%`}
      {spent(queue.usage)}
    </Meta>
  );
  return (
    <Page title="Queue" lead={lead} aside={queue && <RunBadge run={queue} />}>
      <Loaded data={data}>
        {({ changes, graph }) =>
          queue && graph ? (
            <>
              <div className="card padded stack">
                <Progress entries={queue.queue?.entries ?? []} />
                <Decision run={queue} />
                {quota?.unguarded.map((line) => (
                  <p key={line}>{line}</p>
                ))}
                {goals.map(({ id, title, status, reason }) => (
                  <p key={id}>
                    For the goal <a href={href("runs", id)}>{title}</a>.{" "}
                    {status === "succeeded" ? "It is met." : reason?.message}
                  </p>
                ))}
                <Rehearsed queue={queue} />
              </div>
              <Section title="In the order that they run and merge">
                <RemedyHost name="queue" repo={undefined}>
                  <Entries queue={queue} changes={changes} />
                </RemedyHost>
                {!named && (
                  <button type="button" className="button more" onClick={add}>
                    Add a change
                  </button>
                )}
              </Section>
              <Section title="Dependencies">
                <Drawing graph={graph} label="What each change builds on" />
              </Section>
              <OtherQueues shown={queue.id} />
            </>
          ) : (
            <Empty title="There is no queue yet.">
              <button type="button" className="button primary" onClick={add}>
                Add a change
              </button>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

/** What the forge has in store for the merges, for as long as one is to come. */
function Rehearsed({ queue: { notes, queue } }: { queue: Standing }): ReactNode {
  if (queue?.entries.every(({ state }) => state === "merged" || state === "skipped")) return null;
  const found = new Set(
    notes.flatMap(({ code, message }) => (code === "rehearsed" ? message : [])),
  );
  return [...found].map((message) => (
    <p key={message} className="notice warn">
      {message}
    </p>
  ));
}

function Progress({ entries }: { entries: readonly Entry[] }): ReactNode {
  const states = entries
    .map((it) => (isPutOff(it) ? "new" : it.state))
    .filter((it) => it !== "skipped");
  const among = (...wanted: string[]): number => states.filter((it) => wanted.includes(it)).length;
  const parts = [
    ["merged", "merged", among("merged")],
    ["good", "shipped", among("done")],
    ["busy", "under way", among("running", "merging")],
    ["warn", "for you", among("parked", "halted")],
    ["bad", "failed", among("failed")],
    ["idle", "to come", among("new", "ready")],
  ] as const;
  const present = parts.filter(([, , amount]) => amount > 0);
  if (states.length === 0) return <p className="strong">Every change was skipped or given up.</p>;
  return (
    <div className="progress">
      <p className="strong">
        {among("merged")} of {states.length} merged
      </p>
      <div className="meter">
        {present.map(([tone, , amount]) => (
          <i key={tone} className={tone} style={{ flexGrow: amount }} />
        ))}
      </div>
      <p className="legend">
        {present.map(([tone, word, amount]) => (
          <span key={tone} className={tone}>
            {amount} {word}
          </span>
        ))}
      </p>
    </div>
  );
}

function gist(entries: readonly Entry[]): string {
  const titles = entries.slice(0, MOST_TITLES).map(({ title }) => title);
  const more = entries.length - titles.length;
  return titles.join("; ") + (more > 0 ? `; and ${more} more` : "");
}

function OtherQueues({ shown }: { shown: string }): ReactNode {
  const search = { kind: "queue", limit: MOST_QUEUES };
  const { runs = [], next } = useLiveData(["runs", search], () => api.runs(search)).value ?? {};
  const others = runs.filter(({ id }) => id !== shown);
  if (others.length === 0) return null;
  return (
    <Section title={runs[0]?.id === shown ? "Earlier queues" : "Other queues"}>
      <ul className="card rows">
        {others.map((run) => (
          <li key={run.id} className="run-row other-queue">
            <RunBadge run={run} />
            <div className="what">
              <a href={href("queue", run.id)} data-item>
                {run.title}
              </a>
              <Meta>{gist(run.queue?.entries ?? [])}</Meta>
            </div>
            <span className="cost">{spent(run.usage)}</span>
            <When time={run.createdAt} />
          </li>
        ))}
      </ul>
      {next && (
        <a className="button more" href={`${href("runs")}?kind=queue`}>
          All queues
        </a>
      )}
    </Section>
  );
}
