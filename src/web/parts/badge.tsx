import type { ReactNode } from "react";
import type { RunBrief } from "../../client/index.ts";
import { capital, spaced } from "../words.ts";
import { Icon } from "./icon.tsx";

/** Each has a shape as well as a colour. */
export type Tone = "good" | "bad" | "warn" | "busy" | "idle" | "off" | "merged";

const WORDS: Readonly<Record<Exclude<Tone, "idle">, readonly string[]>> = {
  good: ["succeeded", "done", "proven", "tested", "passed", "completed", "closed"],
  bad: ["failed", "stuck"],
  warn: [
    "waiting",
    "held",
    "parked",
    "halted",
    "unchecked",
    "untested",
    "partly_tested",
    "partially_succeeded",
  ],
  busy: ["running", "active", "merging"],
  off: ["cancelled", "skipped"],
  merged: ["merged"],
};

export function toneOf(word: string): Tone {
  return (
    (Object.keys(WORDS) as (keyof typeof WORDS)[]).find((it) => WORDS[it].includes(word)) ?? "idle"
  );
}

export function Badge({ word, tone = toneOf(word) }: { word: string; tone?: Tone }): ReactNode {
  return (
    <span className={`badge ${tone}`}>
      <Icon name={tone} />
      {capital(spaced(word))}
    </span>
  );
}

/** A badge's sign alone, where the word is only for a screen reader. */
export function Mark({ word, tone = toneOf(word) }: { word: string; tone?: Tone }): ReactNode {
  return (
    <span className={`mark ${tone}`} role="img" aria-label={spaced(word)}>
      <Icon name={tone} />
    </span>
  );
}

/** The part of a run's JSON that tells of its shipping. */
export const shipOf = (run: RunBrief): RunBrief["change" | "loop" | "workflow"] =>
  run.change ?? run.loop ?? run.workflow;

export const proofOf = (run: RunBrief): RunBrief["proof"] => shipOf(run)?.proof ?? run.proof;

/** Its verdict, unless that would make untested code look sound. */
export const proofWord = (proof: RunBrief["proof"] | undefined): string | undefined =>
  proof?.verdict === "proven" && proof.strength.grade === "untested" ? "untested" : proof?.verdict;

/** A run that has succeeded is not called ready unless its proof says so. */
export function RunBadge({ run }: { run: RunBrief }): ReactNode {
  const { status, reason } = run;
  const ship = shipOf(run);
  const verdict = proofWord(proofOf(run));
  if (run.queue?.paused && status === "running") return <Badge word="paused" />;
  if (run.workflow?.dryRun && status === "succeeded") return <Badge word="dry run" />;
  if (run.goal?.stage === "checked")
    return status === "succeeded" ? (
      <Badge word="met" tone="good" />
    ) : (
      <Badge word="not met" tone="bad" />
    );
  if (ship?.merged) return <Badge word="merged" />;
  if (status === "waiting" && ["queued", "not_started", "paused"].includes(reason?.code ?? ""))
    return <Badge word={reason?.code ?? ""} tone="idle" />;
  if (status === "succeeded" && ship?.accepted) return <Badge word="accepted" tone="good" />;
  return <Badge word={(status === "succeeded" && verdict) || status} />;
}
