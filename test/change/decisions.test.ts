import { describe, expect, test } from "vitest";
import { details } from "../../src/cli/render/show.ts";
import { Style } from "../../src/cli/render/style.ts";
import { terminal } from "../../src/features/change/cli/terminal.ts";
import { steered, withDecision } from "../../src/steps/decisions.ts";
import { saidAfter, splitSubject } from "../../src/steps/reply.ts";
import { stepNames } from "../support/scratch.ts";
import { stage } from "./stage.ts";

const VAGUE = { intake: (t) => t.intake({ scores: t.n === 1 ? "S:5 R:5 A:5 D:5" : undefined }) };
const versions = (t) => t.apply(`version ${t.n}`);
const prompts = (s, step) => s.calls(step).map(({ prompt }) => prompt);
const say = async (s, type, text) => s.send({ type, words: await s.blobs.put(text), gist: text });
const shown = async (s) =>
  details(new Style({}, {}), await s.view(), { view: terminal, here: true }).join("\n");
const during = (name) => (d) => d.state.underway?.key.endsWith(`-${name}`);

test.for([
  ["Blocked: Which one?", "Which one?"],
  ["I looked.\n\n**Blocked:** Which one?\n1. This", "Which one?\n1. This"],
  ["## Blocked:\nWhich one?", "Which one?"],
  ["Done.\n- Blocked: none.\n- Left: much", null],
  ["The log says:\n```\nBlocked: by the firewall\n```\nI fixed that.", null],
  ["It was blocked: I fixed that.", null],
  ["New states:\n- `Blocked`: it cannot pay\n- blocked: the old name", null],
  ["I tried twice. Blocked: Which one?", "Which one?"],
  ["1. Done: the first\n2. 🚫 **BLOCKED** — Which one?", "Which one?"],
  ["**Blocked: Which one?**\nA or B", "Which one?\nA or B"],
  ["Blocked:\n```\nEACCES\n```\nMay I?", "```\nEACCES\n```\nMay I?"],
  ["Blocked: No 权限", "No 权限"],
])("the reply %j asks %j", ([reply, question]) => {
  expect(saidAfter(reply, "blocked")).toBe(question);
});

test.for([
  "Mended.\n**Commit: fix: mend it**",
  "Mended. Commit: `fix: mend it`",
  "Mended.\nCommit message:\n```\nfix: mend it\n```",
])("the reply %j gives a subject", (reply) => {
  expect(splitSubject(reply)).toEqual({ subject: "fix: mend it", account: "Mended." });
});

describe("an agent that is blocked", () => {
  test.for(["intake", "plan", "apply", "review"])("in %s asks, and carries on", async (step) => {
    const s = stage({
      agent: { [step]: (t) => (t.n === 1 ? "Blocked: Is it ASKED?" : t[step]()) },
    });
    const { status, reason, question } = await s.do();
    expect([status, reason.code, s.calls(step).length]).toEqual(["waiting", "agent_blocked", 1]);
    expect([question.reason.message, await shown(s)].join()).toMatch(/ASKED.*drover answer sim/s);
    expect((await s.resume()).reason.code).toBe("agent_blocked");

    expect((await s.answer(null, "It is ANSWERED")).status).toBe("succeeded");
    const [first, second] = s.calls(step);
    expect(second.session).toBe(first.session);
    expect(second.prompt.match(/ANSWERED/g)).toHaveLength(1);
    expect(prompts(s, "review").at(-1)).toMatch(/ASKED.*ANSWERED/s);
    expect(s.described().parts.decisions).toMatch(/ASKED.*ANSWERED/);
  });

  test("is heard though its work looks finished, and every new conversation is told how", async () => {
    const s = stage({ agent: { apply: (t) => `${t.apply()}\n\nBlocked: May I?` } });
    expect((await s.do({ lane: "full" })).reason.code).toBe("agent_blocked");
    for (const step of ["intake", "apply"])
      expect(prompts(s, step)[0]).toContain("with `Blocked:`");
  });
});

describe("the record of decisions", () => {
  test.for(["light", "full"])(
    "reaches each later author and judge in the %s lane",
    async (lane) => {
      const apply = (t) => `${versions(t)} REPLY${t.n}`;
      const s = stage({ agent: { ...VAGUE, apply } });
      await s.do({ lane });
      await s.answer(null, "In GATED words");
      await say(s, "revise", "Make it REVISED");
      for (const prompt of prompts(s, "apply")) expect(prompt).toContain("GATED");
      const all = /GATED.*REPLY1.*REVISED.*REPLY2/s;
      expect(prompts(s, "review").at(-1)).toMatch(all);
      expect(s.described().parts.decisions).toMatch(all);
      expect(await shown(s)).toMatch(all);
      expect((await s.view()).decisions.map(({ kind }) => kind).join()).toBe(
        "answer,reply,revision,reply",
      );
    },
  );

  test("tells the reviewer what was measured", async () => {
    const tests = { passed: 41, added: 2, addedFailingOnBase: 2, alreadyFailing: [], flaky: [] };
    const s = stage({ finds: () => ({ tests }) });
    await s.do();
    expect(prompts(s, "review")[0]).toMatch(
      /`check` passed\. 41 tests passed\. New: 2, with 2 failing/,
    );
  });
});

describe("a revision that the author declines", () => {
  async function declined(reply, edits = false) {
    const apply = (t) => {
      if (t.n !== 2 || edits) versions(t);
      return t.n === 2 ? reply : "Done.";
    };
    const s = stage({ agent: { apply } });
    await s.do();
    return { s, run: await say(s, "revise", "Make it red") };
  }

  test.for([
    ["Declined: Red is UNSAFE.", false],
    ["I did half.\nDeclined: The rest is UNSAFE.", true],
    ["No change needed: It is red, and UNSAFE.", false],
  ])("with %j waits for the person", async ([reply, edits]) => {
    const { s, run } = await declined(reply, edits);
    expect([run.status, run.reason.code]).toEqual(["waiting", "revise_declined"]);
    expect(run.reason.message).toContain("UNSAFE");
    expect((await s.answer("accept")).status).toBe("succeeded");
    expect(prompts(s, "review").at(-1)).toMatch(/Make it red.*UNSAFE.*Agree, and go on/s);
  });

  test("is done if the person insists", async () => {
    const { s } = await declined("Declined: It is ugly.");
    await s.answer(null, "Do it REGARDLESS");
    expect(prompts(s, "apply").at(-1)).toContain("REGARDLESS");
    expect(s.commits.at(-1)).toEqual({ "greeting.txt": "version 3" });
  });
});

test("a decline and a warning outlive a correction", async () => {
  const apply = (t) => {
    if (t.n === 2) return "Warning: It is SHAKY.";
    if (t.n === 4) t.doc("plan.md", "Spoilt");
    else if (t.n === 5) t.plan();
    if (t.n === 4) t.write("greeting.txt", "half");
    else versions(t);
    return t.n === 4 ? "Declined: The rest is UNSAFE." : "Done.";
  };
  const s = stage({ agent: { apply } });
  await s.do();
  await say(s, "revise", "Make it red");
  expect(s.described().parts.lead).toContain("SHAKY");
  expect((await say(s, "revise", "Make it blue")).reason?.message).toContain("UNSAFE");
});

test("a warning from a step that writes no code reaches the person", async () => {
  const s = stage({ agent: { plan: (t) => t.plan() ?? "Planned.\nWarning: It is SHAKY." } });
  await s.do();
  expect(s.described().parts.lead).toContain("SHAKY");
});

test("a warning at the end of a long reply is not cut off", async () => {
  const apply = (t) => `${t.apply()} ${"And more. ".repeat(500)}\nWarning: It is SHAKY.`;
  const s = stage({ agent: { apply } });
  await s.do();
  expect(s.described().parts.lead).toMatch(/1 warning.*SHAKY/s);
});

test("a full record gives up the author's replies before the person's words", () => {
  const reply = { by: "author", kind: "reply", about: "apply", words: "Done." };
  const record = Array(300)
    .fill(reply)
    .reduce(withDecision, [steered("KEPT")]);
  expect([record.length, record[0].words]).toEqual([200, "KEPT"]);
});

describe("steering", () => {
  test.for(["plan", "apply"])(
    "during %s can be declined, with a task left undone",
    async (step) => {
      const apply = (t) => t.write("greeting.txt", "hi") ?? "Declined: Red is UNSAFE.";
      const s = stage({ agent: { apply } });
      await s.do({}, during(step));
      const { reason } = await say(s, "steer", "Make it red");
      expect([reason?.code, s.calls("apply").length]).toEqual(["revise_declined", 1]);
      expect(prompts(s, "apply")[0]).toContain("`Declined:`");
    },
  );

  test("of a blocked agent is recorded with its question", async () => {
    const review = (t) => (t.n === 1 ? "Blocked: Is it ASKED?" : t.review());
    const s = stage({ agent: { apply: versions, review } });
    await s.do();
    await say(s, "steer", "It is STEERED");
    for (const text of [prompts(s, "apply").at(-1), s.described().parts.decisions])
      expect(text).toMatch(/ASKED.*STEERED/s);
  });

  test.for([
    ["intake", "intake intake plan apply proof review ship"],
    ["apply", "intake plan apply apply proof review ship"],
    ["proof", "intake plan apply proof apply proof review ship"],
    ["review", "intake plan apply proof review apply proof review ship"],
    ["ship", "intake plan apply proof review ship apply proof review ship"],
  ])("during %s reaches the author and the reviewer", async ([step, steps]) => {
    const s = stage({ agent: { apply: versions } });
    await s.do({}, during(step));
    expect((await s.view()).actions).toContain("steer");
    const run = await say(s, "steer", "Make it STEERED");
    expect(stepNames(run).slice(2).join(" ")).toBe(steps);
    for (const name of ["apply", "review"]) expect(prompts(s, name).at(-1)).toContain("STEERED");
    expect(prompts(s, "apply").at(-1)).toContain("correct it as part of this step");
    for (const part of ["lead", "decisions"])
      expect(s.described().parts[part]).toContain("STEERED");
  });

  test("leaves a question open, and is heard after its answer", async () => {
    const s = stage({ agent: VAGUE });
    await s.do();
    expect((await say(s, "steer", "STEERED")).reason.code).toBe("low_confidence");
    await s.answer("proceed");
    expect(prompts(s, "plan")[0]).toContain("STEERED");
  });

  test("of a change that has ended is refused, with the way on", async () => {
    const s = stage();
    await s.do();
    const { error } = await say(s, "steer", "Too late");
    expect([error.code, error.remedies[0].operation]).toEqual(["cannot_steer", "revise_change"]);
  });
});

test.for(["Unresolved", "**unresolved**"])(
  "a decision graded %s stops the gate, whatever the scores",
  async (grade) => {
    const intake = (t) => {
      t.intake();
      t.doc(
        "intake.md",
        `${t.read("intake.md")}| 2 | ${grade} | Use DOUBTED | | S:90 R:90 A:90 D:90 |`,
      );
    };
    const { reason, change, question } = await stage({ agent: { intake } }).do();
    expect([reason.code, change.confidence]).toEqual(["low_confidence", 5]);
    expect(reason.message).toContain("1 decision that only you can make");
    expect(question.details).toContain("Is this right? Use DOUBTED");
  },
);

test("no prompt speaks of a pull request where there is none, or leaves a template unfilled", async () => {
  const review = (t) => (t.n === 1 ? t.review("It is wrong.") : t.review());
  const s = stage({ agent: { ...VAGUE, apply: versions, review } });
  await s.do();
  await s.answer(null, "So.");
  await say(s, "revise", "More.");
  for (const prompt of prompts(s)) expect(prompt).not.toMatch(/pull request|\{\{|\n\n\n/);
});
