import { describe, expect, test } from "vitest";
import { proofDetails, strengthWords } from "../../src/cli/render/proof.ts";
import { Style } from "../../src/cli/render/style.ts";
import { KINDS } from "../../src/features/all.ts";
import { NO_CODE } from "../../src/steps/strength.ts";
import { noteCodes, stepNames } from "../support/scratch.ts";
import { failsOnce } from "./scripts.ts";
import { stage } from "./stage.ts";

const GAP = { file: "fee.js", line: 3, message: "`>=` can become `>` and no test fails" };
const WORDED = "fee.js:3: `>=` can become `>` and no test fails";
const UNTESTED = { ...NO_CODE, grade: "untested", gaps: [GAP], missed: 1 };
const TESTED = { ...NO_CODE, grade: "tested", caught: 1 };
const MERGE = { type: "merge", method: "squash" };

const measured = (files) => ({ strength: files["fee.test.js"] ? TESTED : UNTESTED });
const isAboutGaps = ({ prompt }) => prompt.includes("<gaps>");
const onGaps = (act) => ({ apply: (t) => (isAboutGaps(t) ? act(t) : t.apply(`hello ${t.n}`)) });
const afterPlan = (run) => stepNames(run).slice(stepNames(run).indexOf("plan") + 1);
const printed = (proof) => proofDetails(new Style({}, {}), proof).join("\n");

describe("gaps", () => {
  test.for(["light", "full"])("go back to their author in the %s lane", async (lane) => {
    const s = stage({ finds: measured, agent: onGaps((t) => t.write("fee.test.js", "a test")) });
    const run = await s.do({ lane });
    expect(afterPlan(run)).toEqual(["apply", "proof", "apply", "proof", "review", "ship"]);
    const [first, second] = s.calls("apply");
    expect([second.session, run.change.proof.strength.grade]).toEqual([first.session, "tested"]);
    expect(second.prompt).toContain(WORDED);
  });

  test("that remain are shipped with the answer, and go back only once", async () => {
    const answer = "Nobody @pays <b>exactly</b> that.";
    const s = stage({ finds: measured, agent: { ...failsOnce, ...onGaps(() => answer) } });
    const run = await s.do();
    const { proof } = run.change;
    expect(afterPlan(run).join(" ")).toBe("apply proof apply review apply proof review ship");
    expect([run.code, proof.strength, proof.gapsAnswer]).toEqual([0, UNTESTED, answer]);
    for (const text of [s.calls("review")[1].prompt, printed(proof), strengthWords(proof)[0]])
      for (const words of ["Untested", WORDED, answer]) expect(text).toContain(words);
    const { lead, proof: section } = s.described().parts;
    expect(lead).toContain("**Untested.**");
    expect(section).toContain(`- ${WORDED}`);
    expect(section).toContain("Nobody @\u200Bpays &lt;b>exactly");
  });

  test("do not stop a change whose author fails to answer", async () => {
    const run = await stage({ finds: measured, agent: onGaps(() => new Error("No.")) }).do();
    expect([run.status, noteCodes(run)]).toEqual(["succeeded", ["gaps_unanswered"]]);
  });

  test("get a repair if closing them breaks the check, although the repairs were spent", async () => {
    const apply = (t) => {
      t.write("broken", t.n === 1 || isAboutGaps(t) ? "It broke." : "");
      return t.apply();
    };
    const s = stage({
      finds: measured,
      agent: { apply },
      config: { pipeline: { max_repairs: 1 } },
    });
    expect((await s.do()).status).toBe("succeeded");
    expect(s.calls("apply").map(isAboutGaps)).toEqual([false, false, true, false]);
  });

  test("reach the reviewer of code that was edited after its proof", async () => {
    const s = stage({ finds: (files) => ({ strength: files.more ? UNTESTED : TESTED }) });
    await s.do({ until: "apply" });
    s.files.more = "code";
    expect(afterPlan(await s.resume())).toEqual(["apply", "proof", "proof", "review", "ship"]);
    expect(s.calls("review")[0].prompt).toContain(WORDED);
  });
});

test("an untested change is refused to a queue that merges by itself, and merged for a person", async () => {
  const s = stage({ finds: measured });
  await s.do();
  expect((await s.send({ ...MERGE, refusesUntested: true })).error.code).toBe("proof_untested");
  expect((await s.send(MERGE)).reason.code).toBe("merged");
});

test.for(["change", "loop", "workflow", "proof"])(
  "the summary of a %s that was stored with no strength reads as unmeasured",
  (name) => {
    const proof = { verdict: "proven" };
    const summary = { [name]: name === "proof" ? proof : { proof } };
    const kind = KINDS.find((it) => it.name === name);
    const { facts } = kind.describe({ id: "old", summary }, { documentsDir: () => "/" });
    expect((facts.proof ?? facts).strength.grade).toBe("unmeasured");
  },
);

describe("a change to what a test expects", () => {
  const finding = (code, line = 1) => ({ code, file: "fee.test.js", line, message: "It changed." });
  const FINDINGS = [finding("ci_changed"), finding("test_changed"), finding("test_changed", 9)];
  const held = (test_changes, findings = () => FINDINGS) =>
    stage({
      finds: (files) => ({ verdict: "held", findings: findings(files) }),
      agent: {
        apply: (t) => t.apply(`hello ${t.n}`),
        review: (t) => t.doc("result.json", JSON.stringify({ verdict: "pass", test_changes })),
      },
    });
  const judgements = (run) => run.change.proof.findings.map(({ judgement }) => judgement);

  test.for([
    [
      { requested: true, quote: "“add a\n greeting”" },
      true,
      'this was asked for: "add a greeting"',
    ],
    [{ requested: true, quote: "Drop the fee" }, false, "its quote was never said"],
    [{ requested: true }, false, "gives no quote"],
    [{ requested: false }, false, "was not asked for."],
  ])("judged as %j stays held", async ([claim, quoteFound, words]) => {
    const s = held([1, 2].map((finding) => ({ finding, ...claim })));
    const run = await s.do();
    expect(s.calls("review")[0].prompt).toContain("what a test expects: 2, 3.");
    expect(judgements(run)).toMatchObject([undefined, { quoteFound }, undefined]);
    for (const text of [printed(run.change.proof), s.described().parts.lead])
      expect(text).toContain(words);
    expect((await s.send(MERGE)).error.code).toBe("proof_held");
  });

  test.for([[undefined], ["yes"], [[null, { finding: 2 }, { finding: 7, requested: true }]]])(
    "passes a review whose judgements are %j",
    async ([given]) => {
      const run = await held(given).do();
      expect([run.status, judgements(run).filter(Boolean)]).toEqual(["succeeded", []]);
    },
  );

  test("may be called for by a revision", async () => {
    const s = held([{ finding: 2, requested: true, quote: "Drop the fee" }]);
    await s.do();
    const words = await s.world.blobs.put("Drop the fee, please.");
    expect(judgements(await s.send({ type: "revise", words, gist: "" }))[1].quoteFound).toBe(true);
  });

  test.for([
    ["the same findings", FINDINGS, "merged"],
    ["one more", [...FINDINGS, finding("test_deleted")], "proof_held"],
  ])(
    "is accepted and ordered merged in one step, with %s on a newer base",
    async ([, later, code]) => {
      const s = held([], (files) => (files.newer ? later : FINDINGS));
      const { change } = await s.do();
      const [remedy] = (await s.send(MERGE)).error.remedies.slice(-1);
      expect(remedy).toMatchObject({ operation: "merge_change", arguments: { accept: true } });
      expect((await s.send({ ...MERGE, accept: true, seen: "older" })).error.code).toBe(
        "head_moved",
      );

      s.effects["merge-change"] = ({ commit }) =>
        s.files.newer ? { merged: commit } : { behind: "main" };
      s.effects.restack = ({ workspace: { base, snapshot } }) => {
        const tree = JSON.stringify(Object.assign(s.files, { newer: "base" }));
        const head = { commit: tree, tree };
        return { base, snapshot: { ...snapshot, ...head }, head, conflicts: [] };
      };
      const run = await s.send({ ...MERGE, accept: true, seen: change.commit });
      expect((run.change.notMerged ?? run.reason).code).toBe(code);
    },
  );
});
