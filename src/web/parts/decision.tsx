import type { ReactNode } from "react";
import type { RunBrief, Standing } from "../../client/index.ts";
import type { Told } from "../remedies.ts";
import { href } from "../route.ts";
import { Actions } from "./actions.tsx";
import { proofOf, shipOf } from "./badge.tsx";
import { DownloadProject } from "./download.tsx";
import { Question } from "./question.tsx";
import { Reason } from "./reason.tsx";
import { Bullets, Meta, Outside, Prose } from "./text.tsx";

/** A gap has the same shape, less the code. */
type Finding = Omit<NonNullable<RunBrief["proof"]>["findings"][number], "code">;

export function Findings({ findings }: { findings: readonly Finding[] }): ReactNode {
  if (findings.length === 0) return null;
  return (
    <ul className="findings">
      {findings.map(({ file, line, message, judgement }) => (
        <li key={`${file}:${line}:${message}`}>
          {file && <code className="place">{line === null ? file : `${file}:${line}`}</code>}
          <Prose text={message} />
          {judgement && <span className="judgement">{judgement.message}</span>}
        </li>
      ))}
    </ul>
  );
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

function beforeMerging({ shipped, change }: Standing): string[] {
  const summary = shipped?.summary;
  const named = (name: string, texts: readonly string[] = []): string[] =>
    texts.map((it) => `${name}: ${it}`);
  return [
    ...named("The author", summary?.author),
    ...named("Should fix", summary?.shouldFix),
    ...named("Open question", summary?.questions),
    ...named("Assumed", change?.assumptions),
  ];
}

/** Why a run stands where it does, with every way on. */
export function Decision({ run }: { run: Standing }): ReactNode {
  const { questions, shipped, status } = run;
  const ship = shipOf(run);
  const proof = status === "running" || ship?.merged ? null : proofOf(run);
  const isHeld =
    proof?.verdict === "held" && !ship?.accepted && (shipped || run.actions.includes("accept"));
  const reason = questions.length === 0 && reasonOf(run);
  const buttons = (
    <>
      <Actions run={run} />
      {run.generate?.archive && status === "succeeded" && <DownloadProject run={run.id} />}
      {shipped && status !== "running" && (
        <span className="onward">
          <Meta>
            {ship?.merged && (
              <>
                Merged as <code>{ship.merged.slice(0, 7)}</code>
              </>
            )}
            {ship?.ci && `The forge's checks: ${ship.ci}`}
            {shipped.pr && <Outside url={shipped.pr}>Pull request</Outside>}
            <a href={href("runs", run.id, "diff")}>{shipped.stat || "The diff"}</a>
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
          <Findings findings={proof.findings} />
        </>
      )}
      {proof?.verdict === "unchecked" && <p>No check covers it, so nothing was run.</p>}
      {proof?.strength.grade === "untested" && (
        <p>It is untested: no test shows that the change works.</p>
      )}
      {ship && !proof && run.actions.includes("merge") && (
        <p>Its last commit has no proof yet. Drover runs the check before it merges it.</p>
      )}
      {run.actions.includes("revise") && <Bullets items={beforeMerging(run)} />}
      {questions.map((asked) => (
        <Question key={`${asked.run} ${asked.key}`} run={run} asked={asked}>
          {asked === questions.at(-1) && buttons}
        </Question>
      ))}
      {questions.length === 0 && <div className="buttons">{buttons}</div>}
    </div>
  );
}
