import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { DROVER, scratch } from "../support/scratch.ts";

async function operator(s, env = {}) {
  const client = new Client({ name: "test", version: "1" });
  const launch = { command: process.execPath, args: [DROVER, "mcp"], cwd: s.repo };
  await client.connect(new StdioClientTransport({ ...launch, env: { ...s.env, ...env } }));
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    const reply = JSON.parse(content[0].text);
    expect(isError).toBe("error" in reply);
    return reply;
  };
  const rests = async (id) => {
    const run = await call("wait_for_run", { id });
    return run.status === "running" ? rests(id) : run;
  };
  return { client, call, rests };
}

test("a repository that is not approved is refused, and no tool can approve it", async () => {
  const s = scratch({ files: { ".drover/config.yaml": "permissions: full\n" } });
  const { client, call } = await operator(s);
  expect((await call("add_to_queue", { texts: ["Add a"] })).error.code).toBe("untrusted");
  const { tools } = await client.listTools();
  expect(tools.filter(({ name }) => /trust|config/.test(name))).toEqual([]);
});

test("the official client queues three changes, stacked, answers one, and lands them", async () => {
  const s = withQueue(scratch({ agent: LITERAL_AGENT }));
  const start = s.git("rev-parse", "main");
  const first = await operator(s);
  const { ids, queue } = await first.call("add_to_queue", { texts: ["Add a", "Add b"] });
  await first.call("start_queue", { mode: "stacked-prs" });
  const third = await first.call("add_to_queue", { texts: ["Add c vaguely"], after: [ids[1]] });

  // The person has agreed to two changes, and not to the third.
  const asked = await first.call("start_queue", { mode: "stacked-prs", confirm: true });
  expect(asked.error).toMatchObject({
    code: "confirmation_needed",
    message: expect.stringContaining("Run 3 changes in stacked-prs"),
  });
  expect(s.calls()).toEqual([]);
  await first.call("start_queue", { mode: "stacked-prs", confirm: true });
  // The conversation ends, and the queue does not.
  await first.client.close();

  const { call, rests } = await operator(s);
  expect((await rests(queue.id)).reason.code).toBe("entries_waiting");
  const { decisions, ready } = await call("get_updates");
  expect([decisions.runs.map(({ id }) => id), ready.runs.map(({ id }) => id)]).toEqual([
    third.ids,
    expect.arrayContaining(ids),
  ]);
  await call("answer_run", {
    id: third.ids[0],
    key: decisions.runs[0].questions[0].key,
    option: "proceed",
  });
  await expect
    .poll(async () => (await call("get_queue")).queue.status, { timeout: 90_000, interval: 300 })
    .toBe("succeeded");

  const { changes } = await call("get_queue");
  const commits = Object.fromEntries(changes.map(({ id, change }) => [id, change.commit]));
  const { error } = await call("merge_queue", { commits, confirm: false });
  expect(error.message).toMatch(new RegExp([...ids, ...third.ids].join(".*"), "s"));
  expect(s.git("rev-parse", "main")).toBe(start);
  await call("merge_queue", { commits, confirm: true });
  const landed = await rests(queue.id);
  expect(landed.queue.entries.map(({ state }) => state)).toEqual(["merged", "merged", "merged"]);
  expect([s.git("rev-list", "--count", `${start}..main`), s.git("show", "main:c.txt")]).toEqual([
    "3",
    "a b",
  ]);
});

test("each destructive tool is marked, and does nothing unconfirmed; a step's agent may only read", async () => {
  const s = scratch();
  const { id: shipped, change } = await s.do();
  const turns = s.calls().length;
  const { client, call } = await operator(s);
  const {
    ids: [id],
    queue,
  } = await call("add_to_queue", { texts: ["Add a"] });
  const { tools } = await client.listTools();
  const marked = tools.filter(({ annotations }) => annotations.destructiveHint);
  expect(marked.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      "accept_change",
      "cancel_run",
      "merge_change",
      "reject_change",
      "start_queue",
      "stop_queue",
      "merge_queue",
    ]),
  );
  const before = await call("list_runs");
  const seen = { commit: change.commit, commits: { [shipped]: change.commit } };
  for (const { name, inputSchema } of marked) {
    const given = (inputSchema.required ?? []).map((field) => [field, seen[field] ?? shipped]);
    const { error } = await call(name, Object.fromEntries(given));
    expect([name, error.code]).toEqual([name, "confirmation_needed"]);
  }
  expect(await call("list_runs")).toEqual(before);

  // Nor is a queue's own question a way round.
  const [{ key }] = (await s.run("queue", "start", "--no-rehearse")).questions;
  expect((await call("answer_run", { id: queue.id, key, option: "yes" })).error.code).toBe(
    "confirmation_needed",
  );

  const worker = await operator(s, { DROVER_RUN: id, DROVER_STEP: "apply" });
  expect((await worker.call("cancel_run", { id, confirm: true })).error.code).toBe(
    "not_for_agents",
  );
  expect((await worker.call("get_run", { id })).status).toBe("waiting");
  expect((await call("resume_run", { id, verify: ["true"] })).error.code).toBe(
    "confirmation_needed",
  );
  expect((await call("cancel_run", { id: queue.id, confirm: true })).id).toBe(queue.id);
  await expect
    .poll(async () => (await call("get_queue")).queue.status, { timeout: 30_000 })
    .toBe("cancelled");
  expect(s.calls()).toHaveLength(turns);
});
