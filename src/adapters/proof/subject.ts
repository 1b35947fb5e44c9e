import type { StoredEdit } from "./edits.ts";
import type { Reading, Surroundings } from "./findings/read.ts";
import { Selection } from "./selection.ts";
import { changedFiles } from "./strength/changed.ts";
import { type Plan, planFaults } from "./strength/plan.ts";
import type { Trials } from "./trial.ts";

/** A change that is being proved. */
export interface Subject {
  readonly trials: Trials;
  readonly commit: string;
  readonly base: string;
  readonly reading: Reading<StoredEdit>;
  readonly reach: Required<Surroundings>;
  /** Each is worked out once, when it is first asked for. */
  plan(): Promise<Plan>;
  selection(): Promise<Selection>;
}

export function subjectOf(facts: Omit<Subject, "plan" | "selection">): Subject {
  const { trials, commit, reading, reach } = facts;
  const plan = once(async () => planFaults(await changedFiles(trials.git, facts, reading.source)));
  const selection = once(async () =>
    Selection.of(trials.git, commit, {
      tests: reading.tests,
      source: reading.source.map(({ path }) => path),
      names: (await plan()).names,
      named: reach.files,
    }),
  );
  return { ...facts, plan, selection };
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
