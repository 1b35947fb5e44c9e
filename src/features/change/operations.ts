import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { ofRun, operation } from "../../server/operation.ts";
import { acting, look, named, rest } from "../../server/operations/acting.ts";
import { startingTool } from "../../server/operations/start.ts";
import { describeFinding } from "../../steps/proof.ts";
import { viewCharts } from "./charts.ts";
import { CHANGE } from "./record.ts";
import { mergeOrder, requireCommit, revision, say } from "./verdicts.ts";

export const OPERATIONS = [
  startingTool(CHANGE, {
    name: "start_change",
    summary: "Start one change now. For several, or for the night, use the queue",
    input: requests.change,
  }),
  operation({
    name: "get_stats",
    route: "GET /stats",
    summary: "Rework by plan size, the lanes compared, and spend by day and account",
    input: requests.stats,
    output: replies.Stats,
    run: async ({ app, index }, { repo }) => viewCharts(app, await index.read(), repo),
  }),
  operation({
    name: "accept_change",
    route: "POST /runs/{id}/accept",
    summary: "Say that the findings that hold a change's proof are fine, so that it can be merged",
    input: requests.accept.extend(ofRun),
    output: replies.Standing,
    destructive: true,
    async caution({ app }, { id, commit }) {
      const run = await look(app, id);
      await requireCommit(app, run.id, commit);
      const findings = (run.change?.proof?.findings ?? []).map(describeFinding);
      return [`This accepts what the proof of ${named(run)} found:`, ...findings].join("\n");
    },
    run: acting(async (app, id, { commit }) => {
      await requireCommit(app, id, commit);
      await say(app, id, { type: "accept", commit });
    }, rest),
  }),
  operation({
    name: "revise_change",
    route: "POST /runs/{id}/revise",
    summary: "Send a change back to its agent, to be put right, reviewed and proved again",
    input: requests.revise.extend(ofRun),
    output: replies.Standing,
    run: acting(async (app, id, { text }) => say(app, id, await revision(app, text))),
  }),
  operation({
    name: "reject_change",
    route: "POST /runs/{id}/reject",
    summary: "Give a change up, and close its pull request",
    input: requests.reject.extend(ofRun),
    output: replies.Standing,
    destructive: true,
    caution: async ({ app }, { id }) =>
      `This gives up ${named(await look(app, id))}, and closes its pull request if it has one.`,
    run: acting((app, id, { text }) =>
      say(app, id, { type: "reject", words: text?.trim() || null }),
    ),
  }),
  operation({
    name: "merge_change",
    route: "POST /runs/{id}/merge",
    summary: "Order one change merged. `change.merged` or `change.notMerged` says how that ends",
    input: requests.merge.extend(ofRun),
    output: replies.Standing,
    destructive: true,
    async caution({ app }, { id, commit }) {
      const run = await look(app, id);
      await requireCommit(app, run.id, commit);
      const { base, proof } = run.change ?? {};
      return `This merges ${named(run)} into ${base?.name ?? "its base"}, and cannot be undone. Its proof is ${proof?.verdict ?? "missing"}.`;
    },
    run: acting(async (app, id, { commit, ...terms }) => {
      await requireCommit(app, id, commit);
      await say(app, id, await mergeOrder(app, id, { ...terms, seen: commit }));
    }),
  }),
];
