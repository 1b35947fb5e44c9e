import { lazy, type ReactNode, Suspense, useEffect } from "react";
import type { Run } from "../../../client/index.ts";
import { proofOf, RunBadge } from "../../parts/badge.tsx";
import { Boundary } from "../../parts/boundary.tsx";
import { Decision } from "../../parts/decision.tsx";
import { Drawing } from "../../parts/drawing.tsx";
import { Loaded, Page, Problem } from "../../parts/page.tsx";
import { Meta, When } from "../../parts/text.tsx";
import { href } from "../../route.ts";
import { api } from "../../session.ts";
import { refresh, useLiveData } from "../../use-data.ts";
import { lastPart, spent } from "../../words.ts";
import { AttemptsTab } from "./attempts.tsx";
import { Documents, readable } from "./documents.tsx";
import { Generation } from "./generation.tsx";
import { LogTab } from "./log.tsx";
import { LoopTab } from "./loop.tsx";
import { Neighbours } from "./neighbours.tsx";
import { PartOf } from "./part-of.tsx";
import { PlanTab } from "./plan.tsx";
import { ProofTab } from "./proof.tsx";
import { Timeline } from "./timeline.tsx";
import { type RunLog, useRunLog } from "./use-run-log.ts";

// It is most of the page's code.
const ReviewTab = lazy(async () => ({
  default: (await import("../../review/review.tsx")).ReviewTab,
}));

const REVIEW = "diff";

const UNDRAWN = {
  message:
    "The diff could not be drawn. Load the page again, as Drover may have been upgraded since it was opened.",
};

interface Tab {
  readonly name: string;
  readonly title: string;
  fits?(run: Run): unknown;
  /** `item` is what the address names within the tab. */
  show(run: Run, more: { item: string | undefined; log: RunLog }): ReactNode;
}

const TABS: readonly Tab[] = [
  { name: "loop", title: "Loop", fits: (run) => run.loop, show: (run) => <LoopTab run={run} /> },
  {
    name: "plan",
    title: "Plan",
    fits: (run) => run.goal?.changes.length,
    show: (run) => <PlanTab run={run} />,
  },
  {
    name: "project",
    title: "Project",
    fits: (run) => run.generate,
    show: (run) => <Generation run={run} />,
  },
  {
    name: "timeline",
    title: "Timeline",
    show: (run, { item }) => <Timeline run={run} open={item} />,
  },
  { name: "log", title: "Log", show: (run, { log }) => <LogTab run={run} log={log} /> },
  {
    name: REVIEW,
    title: "Review",
    fits: (run) => run.branch && run.kind !== "proof",
    show: (run) => (
      <Boundary instead={<Problem reason={UNDRAWN} />}>
        <Suspense fallback={<p className="loading">Loading…</p>}>
          <ReviewTab run={run} />
        </Suspense>
      </Boundary>
    ),
  },
  {
    name: "proof",
    title: "Proof",
    fits: (run) => run.change ?? proofOf(run),
    show: (run) => <ProofTab run={run} />,
  },
  {
    name: "attempts",
    title: "Attempts",
    fits: (run) => run.change?.attempts,
    show: ({ change }) => change?.attempts && <AttemptsTab attempts={change.attempts} />,
  },
  {
    name: "documents",
    title: "Documents",
    fits: (run) => !run.loop && readable(run).length > 0,
    show: (run, { item }) => <Documents run={run} chosen={item} />,
  },
];

export function RunPage({ id, path }: { id: string; path: readonly string[] }): ReactNode {
  const log = useRunLog(id);
  const data = useLiveData(["run", id], () => Promise.all([api.run(id), api.graph(id)]));
  // Its own stream tells of a step sooner than that of all runs.
  useEffect(() => {
    if (log.seq > 0) void refresh();
  }, [log.seq]);
  if (!data.value)
    return (
      <Page title={data.problem ? "This run cannot be shown" : "\u00a0"}>
        <Loaded data={data}>{() => null}</Loaded>
      </Page>
    );

  const [run, graph] = data.value;
  const tabs = TABS.filter(({ fits }) => !fits || fits(run));
  const tab = tabs.find(({ name }) => name === path[0]) ?? tabs[0];
  const lead = (
    <Meta>
      <span className="mono">{run.id}</span>
      {run.change?.lane ? `${run.change.lane} lane` : run.kind}
      {run.repo && <span title={run.repo}>{lastPart(run.repo)}</span>}
      {run.branch && <span className="mono">{run.branch}</span>}
      {run.change?.attachments &&
        `with ${run.change.attachments.map(({ name }) => name).join(", ")}`}
      {spent(run.usage)}
      <span>
        started <When time={run.createdAt} />
      </span>
    </Meta>
  );
  const isReview = tab?.name === REVIEW;
  return (
    <Page
      title={run.title || run.id}
      lead={
        <>
          {lead}
          <PartOf run={run} />
        </>
      }
      aside={<RunBadge run={run} />}
    >
      <div className={isReview ? "stack review-tab" : "stack roomy"}>
        <Problem reason={data.problem} />
        <nav className="tabs" aria-label="Parts of the run">
          {tabs.map(({ name, title }) => (
            <a
              key={name}
              href={href("runs", id, name)}
              aria-current={name === tab?.name ? "page" : undefined}
            >
              {title}
            </a>
          ))}
          {isReview && <Neighbours id={run.id} tab={REVIEW} />}
        </nav>
        {!isReview && (
          <div className={`standing ${run.status}`}>
            <Decision run={run} />
          </div>
        )}
        {tab === tabs[0] && graph.nodes.length > 0 && (
          <Drawing
            graph={graph}
            label={run.goal ? "What each change builds on" : "The path that the run has taken"}
          />
        )}
        {tab?.show(run, { item: path[1], log })}
      </div>
    </Page>
  );
}
