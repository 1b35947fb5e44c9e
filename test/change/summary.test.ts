import { expect, test } from "vitest";
import { verdict } from "../../src/cli/render/run.ts";
import { Style } from "../../src/cli/render/style.ts";
import { terminal } from "../../src/features/change/cli/terminal.ts";
import { NO_CODE } from "../../src/steps/strength.ts";
import { attentionOf } from "../../src/steps/summary.ts";
import { stage } from "./stage.ts";

const padded = (marker) => `${"Some words. ".repeat(40)}${marker}`;
const GAP = { file: "greeting.txt", line: 7, message: "It can go and no test fails." };

test("the report, show and the top of the pull request each have all that a decision takes", async () => {
  const findings = { must_fix: [], should_fix: [`greeting.txt:3 ${padded("SUGGESTED")}`] };
  const s = stage({
    finds: () => ({ strength: { ...NO_CODE, grade: "partly_tested", gaps: [GAP], caught: 1 } }),
    agent: {
      intake: (t) => t.intake({ scores: "S:70 R:70 A:70 D:70" }),
      apply: (t) => `${t.apply()}\nWarning: ${padded("WARNED")}`,
      review: (t) => t.doc("result.json", JSON.stringify({ verdict: "pass", findings })),
    },
  });
  await s.do();
  const run = await s.view();
  const { details, attention, choices } = terminal.report(run, { section: "ready" });
  const pages = [
    [attention.words, ...details].join("\n"),
    verdict(new Style({}, {}), run, { view: terminal, here: true }).join("\n"),
    s.described().parts.lead,
  ];
  const wanted = [
    ...["Read it closely", "People want one", "1 file", "Partly tested", "WARNED", "SUGGESTED"],
    ...["Which language?", "Use English", "greeting.txt:3, which", "greeting.txt:7, where"],
    "agent turns",
  ];
  for (const page of pages) expect(wanted.filter((it) => !page.includes(it))).toEqual([]);
  expect(choices.map(({ command }) => command.split(" ")[2])).toEqual(["diff", "merge", "revise"]);
});

test("a change whose review was waived is not one in which nothing stands out", async () => {
  const s = stage();
  await s.do({ until: "apply" });
  await s.send({ type: "move", event: "finish", stage: "review", wakes: true });
  await s.resume();
  const { attention } = terminal.report(await s.view(), { section: "ready" });
  for (const page of [attention.words, s.described().parts.lead])
    expect(page).toContain("its review was waived");
});

test("doubt weighs more than size, and no check more than any doubt of the author's", () => {
  const none = { author: [], shouldFix: [], questions: [], assumptions: [] };
  const proof = (grade, checks = ["c"]) => ({
    checks,
    findings: [],
    strength: { ...NO_CODE, grade },
  });
  const weigh = (added, more = {}, its = proof("tested")) =>
    attentionOf({ ...none, size: { added, removed: 0 }, ...more }, its).weight;
  const weights = [
    weigh(1),
    weigh(300),
    weigh(1, { shouldFix: ["It could be better."] }),
    weigh(1, { author: ["Warning: It may break."] }),
    weigh(1, {}, proof("untested")),
    weigh(1, {}, proof("unmeasured", [])),
  ];
  expect(weights).toEqual([...new Set(weights)].toSorted((a, b) => a - b));
});
