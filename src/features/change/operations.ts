import { findRun } from "../../app/runs.ts";
import { carriedOn, look, named, type OfRun, standing } from "../../operations/acting.ts";
import { operation, plainOperation } from "../../operations/operation.ts";
import type { MergeMethod } from "../../steps/forge.ts";
import { describeFinding } from "../../steps/proof.ts";
import { viewCharts } from "./charts.ts";
import { START_CHANGE } from "./operations/start.ts";
import { shipOf } from "./record.ts";
import { mergeOrder, requireCommit, revision, say } from "./verdicts.ts";

export const OPERATIONS = [
  START_CHANGE,
  plainOperation({
    name: "get_stats",
    route: "GET /stats",
    forAgents: true,
    summary: "Rework by plan size, the lanes compared, and spend by day and account",
    input: ({ requests }) => requests.stats,
    output: ({ replies }) => replies.Stats,
    run: async (app, { repo }) => viewCharts(app, await app.index.read(), repo),
  }),
  operation({
    name: "accept_change",
    route: "POST /runs/{id}/accept",
    summary: "Say that the findings that hold a change's proof are fine, so that it can be merged",
    input: ({ requests, ofRun }) => requests.accept.extend(ofRun),
    output: ({ replies }) => replies.Standing,
    destructive: true,
    async caution(app, { id, commit }) {
      const run = await look(app, id);
      await requireCommit(app, run.id, commit);
      const findings = (shipOf(run).proof?.findings ?? []).map(describeFinding);
      return [`This accepts what the proof of ${named(run)} found:`, ...findings].join("\n");
    },
    async run(app, { id: prefix, commit }: OfRun & { commit: string }) {
      const id = await findRun(app, prefix);
      await requireCommit(app, id, commit);
      await say(app, id, { type: "accept", commit });
      return { id };
    },
    reply: standing,
  }),
  operation({
    name: "revise_change",
    route: "POST /runs/{id}/revise",
    summary:
      "Send a change, or a finished loop or workflow, back to an agent, to be put right, reviewed and proved again",
    input: ({ requests, ofRun }) => requests.revise.extend(ofRun),
    output: ({ replies }) => replies.Standing,
    async run(app, { id: prefix, text }: OfRun & { text: string }) {
      const id = await findRun(app, prefix);
      await say(app, id, await revision(app, text));
      return { id };
    },
    reply: carriedOn,
  }),
  operation({
    name: "reject_change",
    route: "POST /runs/{id}/reject",
    summary: "Give a change up, and close its pull request",
    input: ({ requests, ofRun }) => requests.reject.extend(ofRun),
    output: ({ replies }) => replies.Standing,
    destructive: true,
    caution: async (app, { id }) =>
      `This gives up ${named(await look(app, id))}, and closes its pull request if it has one.`,
    async run(app, { id: prefix, text }: OfRun & { text?: string }) {
      const id = await findRun(app, prefix);
      await say(app, id, { type: "reject", words: text?.trim() || null });
      return { id };
    },
    reply: carriedOn,
  }),
  operation({
    name: "merge_change",
    route: "POST /runs/{id}/merge",
    summary:
      "Order a change, or a finished loop or workflow, merged. Its `merged` or `notMerged` says how that ends",
    input: ({ requests, ofRun }) => requests.merge.extend(ofRun),
    output: ({ replies }) => replies.Standing,
    destructive: true,
    async caution(app, { id, commit }) {
      const run = await look(app, id);
      await requireCommit(app, run.id, commit);
      const { base, proof } = shipOf(run);
      return `This merges ${named(run)} into ${base?.name ?? "its base"}, and cannot be undone. ${proof ? `Its proof is ${proof.verdict}` : "It is proved first"}.`;
    },
    async run(
      app,
      {
        id: prefix,
        commit,
        ...terms
      }: OfRun & { commit: string; method?: MergeMethod; allowUnchecked?: boolean },
    ) {
      const id = await findRun(app, prefix);
      await requireCommit(app, id, commit);
      await say(app, id, await mergeOrder(app, id, { ...terms, seen: commit }));
      return { id };
    },
    reply: carriedOn,
  }),
];
