import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { sdk, TEMPORAL_PACKAGE, withPayloads } from "./histories.ts";
import { need } from "./programs.ts";

// Workflows never close, so a history that a release cannot replay is a run that nobody can open.
// Never replace a stored set to make this pass: add another beside it.

const FIXTURES = join(TEMPORAL_PACKAGE, "histories");
const codePath = join(TEMPORAL_PACKAGE, "dist/workflows.js");

test("the histories that earlier builds left in Temporal replay", async (context) => {
  need(context, "drover-temporal", existsSync(codePath));
  const { DefaultLogger, Runtime, Worker } = sdk("worker");
  Runtime.install({ logger: new DefaultLogger("ERROR", () => {}), shutdownSignals: [] });
  const stored = readdirSync(FIXTURES)
    .map((name) => String(brotliDecompressSync(readFileSync(join(FIXTURES, name)))))
    .flatMap((json) => withPayloads(json, "latin1", "base64"));
  // One that no build could have made shows that a difference would be found.
  const performing = stored.map((it) => JSON.stringify(it)).find((it) => it.includes('"perform"'));
  const altered = JSON.parse(performing.replaceAll('"perform"', '"another"'));

  const failed = [];
  const histories = [...stored, { ...altered, workflowId: "altered" }];
  const replays = Worker.runReplayHistories({ workflowBundle: { codePath } }, histories);
  for await (const { workflowId, error } of replays)
    if (error) failed.push([workflowId, error.message]);
  expect(failed).toEqual([["altered", expect.stringMatching(/nondeterminism/i)]]);
});

test("a worker that wakes to a task begins it only if the server still wants it", async (context) => {
  need(context, "drover-temporal", existsSync(codePath));
  const { activitiesOf } = await import("../../packages/temporal/src/activities.ts");
  const heartbeat = async (token) => token === "wanted" || Promise.reject(Error("not found"));
  const client = { workflow: { getHandle: () => null }, activity: { heartbeat } };
  const begun = [];
  const { perform } = activitiesOf(client, "q", { perform: ({ attempt }) => begun.push(attempt) });
  for (const attempt of ["given up", "wanted"]) {
    const { signal: cancellationSignal } = new AbortController();
    const task = { info: { taskToken: attempt }, heartbeat() {}, cancellationSignal };
    await sdk("activity").asyncLocalStorage.run(task, () => perform({ card: {}, attempt }));
  }
  expect(begun).toEqual(["wanted"]);
});
