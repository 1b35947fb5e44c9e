import type { Reason } from "../kernel/errors.ts";
import type { Status } from "../kernel/run.ts";
import type { Question } from "../kernel/waits.ts";
import type { ActionName } from "../steps/actions.ts";
import type { ReadDecision } from "../steps/decisions.ts";
import type { Publication } from "../steps/ship.ts";
import type { Spend } from "../steps/usage.ts";
import type { StepView } from "./views/steps.ts";

// A run as its JSON has it. Scripts read these, so they only ever gain fields.

/** Each kind's `kind.ts` declares its own part of a run's JSON here, under its name. */
// biome-ignore lint/suspicious/noEmptyInterface: the kinds add to it
export interface KindFacts {}

/** A run as `ls --json` prints it. Every kind's part is null but its own. */
export type RunBrief = { readonly [Name in keyof KindFacts]: KindFacts[Name] | null } & {
  readonly id: string;
  readonly kind: string;
  readonly title: string;
  readonly status: Status;
  readonly reason: Reason | null;
  readonly repo: string | null;
  readonly branch: string | null;
  /** Null before it is made and after it is cleaned away. */
  readonly worktree: string | null;
  readonly createdAt: string;
  readonly updatedAt: string;
  readonly usage: Spend;
  readonly children: readonly string[];
  readonly files: Readonly<Record<string, string>>;
};

export type Asked = Question & { readonly run: string; readonly key: string };

/** A run as `do`, `resume` and `show` print it. */
export interface RunView extends RunBrief {
  readonly steps: readonly StepView[];
  readonly notes: readonly Reason[];
  /** The first of `questions`. */
  readonly question: Asked | null;
  readonly questions: readonly Asked[];
  readonly shipped: Publication | null;
  /** What the person and the author have said since the request, oldest first. */
  readonly decisions: readonly ReadDecision[];
  /** All that a person may do now, besides answering its questions. */
  readonly actions: readonly ActionName[];
}
