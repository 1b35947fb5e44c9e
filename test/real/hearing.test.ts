import { join } from "node:path";
import { expect, test } from "vitest";
import { hosted } from "../support/hosted.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { scratch, stepNames, write } from "../support/scratch.ts";

// What people and agents say, through real processes, git and the command line.

const promptsOf = (s, id, step) =>
  s.calls(step).flatMap(({ env, prompt }) => (env.DROVER_RUN === id ? prompt : []));

test("a dependent is told its parents' requests and then their work, and a blocked entry holds up no other", async () => {
  const apply = `(t) => t.read("request").includes("blocked") && t.n === 1 ? "Blocked: Which SHADE?" : (${LITERAL_AGENT.apply})(t)`;
  const s = withQueue(scratch({ agent: { ...LITERAL_AGENT, apply } }));
  await s.add("stuck blocked");
  await s.add("far FARWORD", { repo: s.another("other") });
  await s.add("near NEARWORD", { after: ["far"] });
  await s.add("child", { after: ["near"] });
  const ran = await s.queue("start", "--yes");
  expect(s.states(ran)).toEqual({ stuck: "parked", far: "done", near: "done", child: "done" });

  const [early, again] = promptsOf(s, s.ids.child, "intake");
  expect(early).toMatch(/does not hold them.*other`.*FARWORD.*NEARWORD/s);
  expect(again).toMatch(/\+\+\+ b\/far\.txt.*\+\+\+ b\/near\.txt/s);
  const { stdout: page } = await s.text("report");
  expect(page).toMatch(new RegExp(`SHADE.*drover answer ${s.ids.stuck}`, "s"));
  const { ready } = await s.run("report");
  const offered = ready.find(({ id }) => id === s.ids.child).choices.map(({ command }) => command);
  expect(offered.filter((it) => it.includes("merge"))).toEqual(["drover queue merge"]);
  expect((await s.run("answer", s.ids.stuck, "The dark one")).status).toBe("succeeded");
});

test("an intake that its parent's work has put in doubt stops at the gate", async () => {
  const intake = `(t) => t.prompt.includes("against the real work") ? t.intake({ scores: "S:5 R:5 A:5 D:5" }) : (${LITERAL_AGENT.intake})(t)`;
  const s = withQueue(scratch({ agent: { ...LITERAL_AGENT, intake } }));
  await s.add("a");
  await s.add("b", { after: ["a"] });
  expect(s.entry(await s.queue("start", "--yes"), "b").reason.code).toBe("low_confidence");
  expect((await s.run("answer", s.ids.b, "proceed")).status).toBe("succeeded");
});

test("quick changes run from a queue, and the report puts first the one with a warning", async () => {
  const apply = (t) => {
    const [, name] = /<request>\s*Add (\w+)/.exec(t.prompt);
    t.write(`${name}.txt`, "text\n");
    return name === "b" ? "Added.\nWarning: It is RISKY." : "Added.";
  };
  const s = scratch({ agent: { apply }, config: { pipeline: { change_folders: true } } });
  const added = [];
  for (const name of "abc") added.push((await s.run("queue", "add", "--quick", `Add ${name}`)).id);
  const { id } = await s.run("queue", "start", "--yes", "--parallel", "2");
  expect(
    s
      .calls()
      .map(({ step }) => step)
      .sort()
      .join(),
  ).toBe("apply,apply,apply,review,review,review");
  const { ready } = await s.run("report");
  expect(ready.slice(0, 2).map((it) => it.id)).toEqual([id, added[1]]);
  expect((await s.text("stats")).stdout).toMatch(/quick +3 /);
});

test("steering cuts a real turn short, and the same conversation goes on with the words", async () => {
  const s = scratch({ agent: { apply: (t) => (t.n === 1 ? t.hang() : t.apply()) } });
  const { done } = s.start(["do", "Add a greeting", "--json"]);
  await s.hanging();
  expect((await s.run("steer", (await s.latest()).id, "Make it $(WARM)")).code).toBe(0);
  expect((await done).json.status).toBe("succeeded");
  const [first, second] = s.calls("apply");
  expect([second.session, second.prompt]).toEqual([
    first.session,
    expect.stringContaining("$(WARM)"),
  ]);
});

test("a commit follows the repository's history, and a refused message is rewritten with no repair", async () => {
  const ship = (t) =>
    t.doc("commit-message.txt", `${t.read("commit-message.txt")}\nReviewed-on: here\n`);
  const s = scratch({ agent: { ship } });
  for (const subject of ["Add one thing", "Mend another"]) s.commit({}, subject);
  write(join(s.repo, ".git/hooks/commit-msg"), '#!/bin/sh\ngrep -q ^Reviewed-on "$1"\n', 0o755);
  const run = await s.run("do", `Add a greeting, ${"with many more words, ".repeat(9)}`);
  expect(stepNames(run).slice(-4)).toEqual(["review", "ship", "ship", "ship"]);
  const message = s.git("log", "-1", "--format=%B", run.branch);
  expect(message).toMatch(/^Add a greeting\n\n.*\n\nReviewed-on: here\nDrover-Run: \S+$/s);
  expect(message.split("\n").filter(({ length }) => length > 72)).toEqual([]);
});

test("the commit that lands records the findings that were accepted", async () => {
  const apply = (t) => {
    t.write("AGENTS.md", "Be brief.\n");
    return t.apply();
  };
  const s = scratch({ agent: { apply } });
  const { id } = await s.do();
  await s.run("change", "merge", id, "--accept");
  expect(s.git("log", "-1", "--format=%B", "main")).toMatch(
    /^feat: add a greeting\n\nPeople want one(?!.*Held).*Accepted by a person:\n- AGENTS\.md.*\n\nDrover-Run: \S+$/s,
  );
});

test("comment triage knows what the person decided, and its fix is reviewed", async () => {
  const intake = (t) => t.intake({ scores: t.n === 1 ? "S:5 R:5 A:5 D:5" : undefined });
  const { s, repo } = await hosted({ agent: { intake } });
  const { id } = await s.do("--full");
  await s.run("answer", id, "In GATED words");
  repo.say(1, { kind: "conversation", body: "be COMMENTED" });
  await s.run("change", "continue", id);
  expect(s.calls("review-pr")[0].prompt).toContain("GATED");
  expect(s.calls("review").at(-1).prompt).toContain("+be COMMENTED");
  expect(repo.pulls[0].body).toMatch(/## What was said.*GATED/s);
});
