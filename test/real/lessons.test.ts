import { expect, test } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { KINDS } from "../../src/features/all.ts";
import { addLesson, dropLesson, listLessons } from "../../src/features/change/lessons/list.ts";
import { scratch } from "../support/scratch.ts";

test("a proposed lesson reaches no agent until it is kept, and then every author and reviewer", async () => {
  const apply = (t) => {
    t.write("greeting.txt", `${t.n}\n`);
    return "Done.\n\n**Lesson:** Keep money in\u200B whole cents.\nThat is all.";
  };
  const s = scratch({ agent: { apply } });
  const { id } = await s.do("--quick");
  // Nobody had given feedback yet, so that reply proposed nothing.
  expect((await s.run("show", id)).change.lessons).toBeUndefined();
  await s.run("change", "revise", id, "Use cents");
  await s.run("change", "reject", id, "Never add a greeting.");
  const { remarks } = await s.run("report");
  expect(remarks.map(({ message }) => message.split(": ")[1])).toEqual([
    "Keep money in whole cents.",
    "Never add a greeting.",
  ]);
  expect(s.calls().filter(({ prompt }) => prompt.includes("<lessons>"))).toEqual([]);

  const [cents, greeting] = remarks.map(({ remedies }) => remedies[0].arguments.lesson);
  const asAgent = { env: { DROVER_RUN: id, DROVER_STEP: "apply" } };
  expect((await s.start(["lesson", "keep", greeting], asAgent).done).code).toBe(2);
  expect(await s.run("lesson", "keep", cents)).toMatchObject({
    kept: [{ id: cents }],
    proposed: [{ id: greeting }],
  });
  const before = s.calls().length;
  await s.do("--quick");
  expect(
    s
      .calls()
      .slice(before)
      .map(({ step, prompt }) => [step, /<lessons>\n(.*)\n<\/lessons>/s.exec(prompt)[1]]),
  ).toEqual([
    ["apply", "- Keep money in whole cents."],
    ["review", "- Keep money in whole cents."],
  ]);

  const app = openApp({ kinds: KINDS, cwd: s.repo, env: s.env });
  for (const lesson of [cents, greeting]) await dropLesson(app, lesson);
  expect(await listLessons(app)).toEqual({ kept: [], proposed: [] });
  app.engine.close();
});

test("the list is bounded, and has each rule once", async () => {
  const s = scratch();
  const app = openApp({ kinds: KINDS, cwd: s.repo, env: s.env });
  for (let n = 0; n < 30; n++) await addLesson(app, `Rule ${n}.`);
  await addLesson(app, " rule\r\n7");
  for (const [text, why] of [
    ["One more.", /can have 30/],
    ["x".repeat(301), /up to 300/],
    ["\n", /one rule/],
  ])
    await expect(addLesson(app, text)).rejects.toThrow(why);
  await expect(dropLesson(app, "")).rejects.toThrow(/Several lessons/);
  expect((await listLessons(app)).kept).toHaveLength(30);
  app.engine.close();
});
