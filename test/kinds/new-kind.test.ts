import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { listUnarchived } from "../../src/app/runs.ts";
import { ls } from "../../src/cli/commands/ls.ts";
import { show } from "../../src/cli/commands/read.ts";
import { report } from "../../src/cli/commands/report.ts";
import { Invocation } from "../../src/cli/invocation.ts";
import { KINDS } from "../../src/features/all.ts";
import { allOperations } from "../../src/operations/table.ts";
import { mcpServers } from "../../src/server/mcp.ts";
import { scratch } from "../support/scratch.ts";
import { served } from "../support/served.ts";
import { tally } from "./tally/kind.ts";

test("a new kind is one folder and one line, and every interface then has it", async () => {
  const kinds = [...KINDS, tally];

  const s = scratch({ sound: false });
  const { app, call } = await served(s, 0, kinds);
  await app.engine.start({ id: "abc", kind: "tally", params: { to: 2 } });
  await app.engine.drive("abc", { command: { type: "answer", option: "more", text: null } });
  const facts = { id: "abc", kind: "tally", tally: { count: 1 }, change: null };

  const printed = [];
  const terminal = Object.assign(new Invocation({ cwd: s.repo, env: s.env }, kinds, false), {
    print: (json, render) => printed.push({ json, text: render(terminal.style).join("\n") }),
  });
  await ls(terminal, { all: true });
  await show(terminal, "abc", {});
  await report(terminal, { since: "1h" });
  const [listed, shown, morning] = printed;
  expect([listed.json.runs[0], shown.json]).toMatchObject([
    facts,
    { ...facts, actions: ["cancel"] },
  ]);
  expect(listed.text).toMatch(/abc +waiting +count on .* Count to 2/);
  for (const { text } of [shown, morning])
    expect(text).toMatch(/One more\?.*drover answer abc more/s);

  expect((await call("/api/runs?kind=tally")).body.runs).toMatchObject([facts]);
  expect((await call("/api/needs")).body.decisions.runs).toMatchObject([facts]);

  const [near, far] = InMemoryTransport.createLinkedPair();
  await (await mcpServers(app, await allOperations(kinds), new Set()))().connect(far);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(near);
  onTestFinished(() => client.close());
  const reply = await client.callTool({ name: "get_run", arguments: { id: "abc" } });
  expect(JSON.parse(reply.content[0].text)).toMatchObject(facts);
  const page = await client.callTool({ name: "list_runs", arguments: {} });
  const [whole, [brief]] = [reply.structuredContent, page.structuredContent.runs];
  expect(brief.tally).toEqual(whole.tally);
  expect([whole, brief].map((run) => ["files" in run, "question" in run])).toEqual([
    [true, false],
    [false, false],
  ]);
});

test("a list that takes several pages has each run once, newest first, up to its limit", async () => {
  const s = scratch({ sound: false });
  const app = openApp({ kinds: [tally], cwd: s.repo, env: s.env });
  onTestFinished(() => app.engine.close());
  const ids = Array.from({ length: 200 }, (_, n) => `run${n}`);
  for (const id of ids.toReversed()) await app.engine.start({ id, kind: "tally", params: {} });
  const listed = async (limit) => {
    const found = [];
    for await (const page of listUnarchived(app, true, limit)) found.push(...page);
    return found.map(({ id }) => id);
  };
  expect([await listed(), await listed(130)]).toEqual([ids, ids.slice(0, 130)]);
  expect((await s.run("ls", "--all")).runs.map(({ id }) => id)).toEqual(ids);
});
