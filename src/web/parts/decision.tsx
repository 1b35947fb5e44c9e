import type { ReactNode } from "react";
import type { RunBrief, Standing } from "../../client/index.ts";
import type { Told } from "../remedies.ts";
import { href } from "../route.ts";
import { Actions } from "./actions.tsx";
import { proofOf, shipOf } from "./badge.tsx";
import { DownloadProject } from "./download.tsx";
import { Question } from "./question.tsx";
import { Reason } from "./reason.tsx";
import { Bullets, Meta, Prose, PullLink } from "./text.tsx";

/** A gap has the same shape, less the code. */
type Finding = Omit<NonNullable<RunBrief["proof"]>["findings"][number], "code">;

interface FindingsProps {
  /** With it, each place leads to its line in that run's review. */
  readonly run?: RunBrief;
  readonly findings: readonly Finding[];
}

export function Findings({ run, findings }: FindingsProps): ReactNode {
  if (findings.length === 0) return null;
  return (
    <ul className="findings">
      {findings.map(({ file, line, message, judgement }) => (
        <li key={`${file}:${line}:${message}`}>
          {file && <Place run={run} file={file} line={line} />}
          <Prose text={message} />
          {judgement && <span className="judgement">{judgement.message}</span>}
        </li>
      ))}
    </ul>
  );
}

function Place({
  run,
  file,
  line,
}: {
  run: RunBrief | undefined;
  file: string;
  line: number | null;
}): ReactNode {
  const name = <code className="place">{line === null ? file : `${file}:${line}`}</code>;
  if (!run || !shipOf(run)) return name;
  const query = new URLSearchParams({ file, line: String(line ?? 0) });
  return <a href={`${href("runs", run.id, "diff")}?${query}`}>{name}</a>;
}

function reasonOf(run: Standing): Told | null {
  const { reason, status } = run;
  const declined = shipOf(run)?.notMerged;
  // Any other reason came later, or says as much itself.
  const isLatest = reason
    ? status === "waiting" && reason.code === declined?.code
    : status !== "running";
  return declined && isLatest
    ? { ...declined, message: `It was not merged. ${declined.message}` }
    : reason;
}

function beforeMerging({ shipped, change }: Standing, isBesideDiff = false): string[] {
  const summary = shipped?.summary;
  const named = (name: string, texts: readonly string[] = []): string[] =>
    texts.map((it) => `${name}: ${it}`);
  return [
    ...(summary?.reviewWaived ? ["Its review was waived by hand."] : []),
    ...named("The author", summary?.author),
    ...named("Should fix", isBesideDiff ? [] : summary?.shouldFix),
    ...named("Open question", summary?.questions),
    ...named("Assumed", change?.assumptions),
  ];
}

interface DecisionProps {
  readonly run: Standing;
  /** The diff has the findings on their lines, and the buttons above it. */
  readonly isBesideDiff?: boolean;
}

/** Why a run stands where it does, with every way on. */
export function Decision({ run, isBesideDiff }: DecisionProps): ReactNode {
  const { questions, shipped, status } = run;
  const ship = shipOf(run);
  const proof = status === "running" || ship?.merged ? null : proofOf(run);
  const isHeld =
    proof?.verdict === "held" && !ship?.accepted && (shipped || run.actions.includes("accept"));
  const reason = questions.length === 0 && reasonOf(run);
  const buttons = (
    <>
      {!isBesideDiff && <Actions run={run} />}
      {run.generate?.archive && status === "succeeded" && <DownloadProject run={run.id} />}
      {shipped && status !== "running" && (!isBesideDiff || ship?.merged || shipped.pr) && (
        <span className="onward">
          <Meta>
            {ship?.merged && (
              <>
                Merged as <code>{ship.merged.slice(0, 7)}</code>
              </>
            )}
            {ship?.ci && `The forge's checks: ${ship.ci}`}
            {shipped.pr && <PullLink url={shipped.pr} />}
            {!isBesideDiff && (
              <a href={href("runs", run.id, "diff")}>
                {shipped.stat ? `Review: ${shipped.stat.trim()}` : "Review"}
              </a>
            )}
          </Meta>
        </span>
      )}
    </>
  );
  return (
    <div className="decision stack">
      {reason && <Reason reason={reason} beside={run} />}
      {isHeld && (
        <>
          <p>
            {proof.checks.length > 0 ? "Its check passes, but the" : "The"} proof found something
            that you should look at.
          </p>
          <Findings run={run} findings={proof.findings} />
        </>
      )}
      {run.goal && status === "succeeded" && (
        <p>A reviewer finds nothing of the goal missing from its changes.</p>
      )}
      {proof?.verdict === "unchecked" && <p>No check covers it, so nothing was run.</p>}
      {proof?.strength.grade === "untested" && (
        <p>It is untested: no test shows that the change works.</p>
      )}
      {ship && !proof && run.actions.includes("merge") && (
        <p>Its last commit has no proof yet. Drover runs the check before it merges it.</p>
      )}
      {run.actions.includes("revise") && <Bullets items={beforeMerging(run, isBesideDiff)} />}
      {questions.map((asked) => (
        <Question key={`${asked.run} ${asked.key}`} run={run} asked={asked}>
          {asked === questions.at(-1) && buttons}
        </Question>
      ))}
      {questions.length === 0 && <div className="buttons">{buttons}</div>}
    </div>
  );
}
