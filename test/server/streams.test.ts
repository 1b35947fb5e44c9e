import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { runsSource } from "../../src/server/streams/runs.ts";
import { Trail } from "../../src/server/streams/trail.ts";
import { lines, scratch, until } from "../support/scratch.ts";
import { GATED, served } from "../support/served.ts";

const entry = (text) => `${JSON.stringify({ at: 0, kind: "output", step: null, text })}\n`;

async function atGate() {
  const s = scratch({ files: { "gated.dot": GATED } });
  const server = await served(s);
  const { id } = await server.api.start({ kind: "workflow", file: "gated.dot" });
  await server.rests(id);
  const { app } = server;
  const answer = async (given) => {
    await app.engine.send(id, { type: "answer", option: null, text: null, ...given });
    await app.engine.drive(id);
  };
  return { s, id, server, answer, log: app.home.log(id) };
}

function collect(open) {
  const controller = new AbortController();
  const heard = [];
  const done = (async () => {
    for await (const message of open(controller.signal)) heard.push(message);
  })();
  onTestFinished(() => controller.abort() ?? done);
  return heard;
}

test("a client that reconnects over a restart hears each event, line and change once", async () => {
  const { s, id, server, answer, log } = await atGate();
  const own = collect((signal) => server.api.runEvents(id, { signal }));
  const all = collect((signal) => server.api.events({ signal }));
  await until(() => own.length > 0 && all.length > 0);
  await answer({ text: "before" });
  await until(() => all.length > 1);

  await server.close();
  await answer({ text: "while it is down" });
  const { api, app } = await served(s, Number(new URL(server.url).port));
  await answer({ option: "y" });
  const events = [...(await app.engine.view(id)).newestEvents()].reverse();
  const of = (type) => own.filter((it) => it.type === type).map(({ data }) => data);
  await until(
    () =>
      own.length >= events.length + lines(log).length &&
      all.at(-1).data.runs[0]?.status === "succeeded",
  );
  expect(of("event").map(({ seq, type }) => [seq, type])).toEqual(
    events.map(({ seq, event }) => [seq, event.type]),
  );
  expect(of("log").map(({ text }) => text)).toEqual(
    lines(log).map((line) => JSON.parse(line).text),
  );
  const changes = all.flatMap(({ data }) => data.runs.map((run) => JSON.stringify(run)));
  expect(new Set(changes).size).toBe(changes.length);

  // From any cursor, what follows is exactly the rest.
  const middle = Math.floor(own.length / 2);
  const rest = collect((signal) => api.runEvents(id, { signal, cursor: own[middle].cursor }));
  const news = collect((signal) => api.events({ signal, cursor: all.at(-1).cursor }));
  const other = await api.start({ kind: "workflow", file: "gated.dot", dryRun: true });
  await until(() => rest.length >= own.length - middle - 1 && news.length > 0);
  const contents = (messages) => messages.map(({ data }) => JSON.stringify(data)).sort();
  expect(contents(rest)).toEqual(contents(own.slice(middle + 1)));
  expect(news[0].data.runs.map((run) => run.id)).toEqual([other.id]);
});

test("a cursor holds its place among thousands of busy runs, and a change that is listed late is news", async () => {
  const { app, api } = await served(scratch({ files: { "gated.dot": GATED } }));
  const { id } = await api.start({ kind: "workflow", file: "gated.dot", dryRun: true });
  const [real] = await app.engine.list({ idPrefix: id });
  const runs = Array.from({ length: 3000 }, (_, n) => ({ ...real, id: `run${n}` }));
  const context = { ...app, index: { read: async () => runs } };
  const restarted = (cursor) => runsSource(context, new Trail(app.home.cache), cursor);
  const idsIn = (messages) => messages.flatMap(({ data }) => data.runs.map((run) => run.id));

  const source = await restarted();
  const [{ cursor: first }] = await source();
  runs[2999] = { ...runs[2999], updatedAt: real.updatedAt - 3_600_000 };
  const [{ cursor: second }] = await source();
  expect(await (await restarted(second))()).toEqual([]);
  runs[7] = { ...runs[7], summary: { ...real.summary, title: "Changed" } };
  expect(idsIn(await (await restarted(second))())).toEqual(["run7"]);
  expect(idsIn(await (await restarted(first))())).toEqual(["run7", "run2999"]);
  await expect(restarted(`${second}0`)).rejects.toMatchObject({ code: "bad_cursor" });
});

test("a client that reads nothing holds up no run and no other client, and is not buffered for", async () => {
  const { id, server, log } = await atGate();
  const megabytes = 64;
  appendFileSync(log, entry("x".repeat(2 ** 16 - 100)).repeat(16 * megabytes));
  const pages = vi.spyOn(server.app.log, "page");
  const { hostname, port } = new URL(server.url);
  const socket = connect(Number(port), hostname).pause();
  onTestFinished(() => socket.destroy());
  socket.write(
    `GET /api/runs/${id}/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${server.token}\r\n\r\n`,
  );
  await until(() => pages.mock.calls.length > 1);

  const [{ key }] = (await server.api.run(id)).questions;
  await server.api.answer(id, { key, option: "y" });
  expect((await server.rests(id)).status).toBe("succeeded");
  expect(pages.mock.calls.at(-1)[1].after).toBeLessThan((megabytes / 2) * 2 ** 20);
});

test("a log's pages, read from either end, are its lines once each", async () => {
  const { app } = await served(scratch({ files: null }));
  mkdirSync(app.home.runDir("a"), { recursive: true });
  const sizes = fc.array(fc.oneof(fc.nat(40), fc.nat(100_000)), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(sizes, fc.nat(70_000), async (lengths, half) => {
      const texts = lengths.map((length, index) => `${index}${"é".repeat(length)}`);
      writeFileSync(app.home.log("a"), texts.map(entry).join("") + "{".repeat(half));
      const [forward, backward] = [[], []];
      for (
        let page = await app.log.page("a", { after: 0 });
        page.end > page.start;
        page = await app.log.page("a", { after: page.end })
      )
        forward.push(...page.entries);
      for (
        let page = await app.log.page("a", {});
        page.end > page.start;
        page = await app.log.page("a", { before: page.start })
      )
        backward.unshift(...page.entries);
      expect([forward, backward].map((all) => all.map(({ text }) => text))).toEqual([texts, texts]);
    }),
    { seed: 1, numRuns: 30 },
  );
});
