import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { KINDS } from "../../src/features/all.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { scratch, write } from "../support/scratch.ts";

const queued = ({ quick = true, agent = LITERAL_AGENT } = {}) =>
  withQueue(scratch({ agent }), { quick });

test("a queue asks once, runs every intake first, and lands in order without touching uncommitted work", async () => {
  const s = queued({ quick: false });
  await s.addAll("a", "b vaguely", "c");
  expect(await s.add("d", { after: ["nowhere"] })).toMatchObject({
    code: 2,
    error: { code: "unknown_run" },
  });
  const asked = await s.queue("start");
  expect([asked.code, asked.question.reason.message, s.calls()]).toEqual([
    3,
    expect.stringMatching(/3 changes in cherry-pick-ladder \(the default\)/),
    [],
  ]);

  const ran = await s.queue("start", "--yes");
  expect([ran.code, ran.children, s.states(ran)]).toEqual([
    3,
    Object.values(s.ids),
    { a: "done", b: "parked", c: "done" },
  ]);
  expect(
    s
      .calls()
      .slice(0, 4)
      .map(({ step }) => step),
  ).toEqual(["intake", "intake", "intake", "plan"]);
  expect((await s.run("change", "merge", s.ids.c)).error.code).toBe("depends_on_unmerged");
  expect((await s.run("answer", s.ids.b, "proceed")).reason.code).toBe("queued");
  expect((await s.queue("resume")).status).toBe("succeeded");

  write(join(s.repo, "README.md"), "Mine, and not committed.\n");
  expect([(await s.queue("merge")).reason.code, s.git("rev-list", "--count", "main")]).toEqual([
    "confirm_merge",
    "1",
  ]);
  expect(s.states(await s.queue("merge", "--yes", "--only", s.ids.a))).toEqual({
    a: "merged",
    b: "done",
    c: "done",
  });
  expect((await s.queue("merge", "--yes")).status).toBe("succeeded");
  expect(s.git("log", "--format=", "--name-only", "--reverse", "main~3..main")).toBe(
    "a.txt\nb.txt\nc.txt",
  );
  expect([s.git("show", "main:c.txt"), readFileSync(join(s.repo, "README.md"), "utf8")]).toEqual([
    "a",
    "Mine, and not committed.\n",
  ]);
});

test("a change that builds on held work is held too, and lands only after that is accepted", async () => {
  const s = queued();
  await s.add("a cheating");
  await s.add("b", { after: ["a"] });
  await s.queue("start", "--yes");
  expect((await s.run("show", s.ids.b)).change.proof).toMatchObject({
    verdict: "held",
    findings: [{ code: "hold_inherited", file: "check.sh" }],
  });
  await s.run("change", "accept", s.ids.b);
  const halted = await s.queue("merge", "--yes");
  expect([halted.code, s.states(halted), s.git("rev-list", "--count", "main")]).toEqual([
    3,
    { a: "halted", b: "done" },
    "1",
  ]);

  await s.run("change", "accept", s.ids.a);
  s.commit({ "other.md": "" });
  expect(s.states(await s.queue("merge", "--yes"))).toEqual({ a: "merged", b: "merged" });
});

test.for([
  ["change", "reject"],
  ["queue", "skip"],
])("after `%s %s`, what was stacked on that change lands with none of its code", async (words) => {
  const s = queued();
  await s.addAll("a", "b");
  await s.queue("start", "--yes", "--mode", "stacked-prs");
  await s.run(...words, s.ids.a);
  expect(s.states(await s.queue("merge", "--yes"))).toEqual({ a: "skipped", b: "merged" });
  expect(s.git("log", "--format=", "--name-only", "main", "--", "*.txt")).toBe("b.txt");
});

test("while an earlier queue is merged beside the open one, a stop must say which it means", async () => {
  const s = queued();
  await s.add("a");
  const earlier = await s.queue("start", "--yes");
  await s.add("b");
  expect((await s.queue("merge", earlier.id)).reason.code).toBe("confirm_merge");
  expect((await s.queue("stop")).error.code).toBe("ambiguous_run");
  expect(await s.queue("stop", earlier.id)).toMatchObject({ id: earlier.id, status: "cancelled" });
  expect((await s.queue("status")).reason.code).toBe("not_started");
});

test("a change that is revised after the yes to a merge does not land on that yes", async () => {
  const apply = (t) => t.write("a.txt", `${t.n}\n`);
  const s = queued({ agent: { ...LITERAL_AGENT, apply } });
  await s.add("a");
  await s.queue("start", "--yes");
  const { id } = await s.queue("merge");
  // The yes is recorded, and nothing carries it out until the revision has shipped.
  const { engine } = openApp({ kinds: KINDS, cwd: s.repo, env: s.env });
  await engine.send(id, { type: "answer", option: "yes", text: null });
  await s.run("change", "revise", s.ids.a, "Say it louder");
  await engine.drive(id);
  engine.close();
  const halted = await s.run("show", id);
  expect([s.entry(halted, "a").reason.code, s.git("rev-list", "--count", "main")]).toEqual([
    "head_moved",
    "1",
  ]);
  expect(s.states(await s.queue("merge", "--yes"))).toEqual({ a: "merged" });
  expect(s.git("show", "main:a.txt")).toBe("2");
});
