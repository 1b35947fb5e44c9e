// A scripted `command` agent. A test overrides any step with a function of the turn, which runs in
// this process, so it can use nothing from the test's own scope but `turn.data`.

const { execSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const [scratch, provider] = process.argv.slice(2);
const { DROVER_STEP: step, DROVER_DIR: dir, DROVER_SESSION: session } = process.env;
const { steps, data } = require(path.join(scratch, "script.cjs"));
const callsFile = path.join(scratch, "calls.jsonl");
const prompt = fs.readFileSync(0, "utf8");

const call = { step, provider, session, prompt, cwd: process.cwd(), env: process.env };
fs.appendFileSync(callsFile, `${JSON.stringify(call)}\n`);
const calls = fs.readFileSync(callsFile, "utf8").trim().split("\n").map(JSON.parse);

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

const turn = {
  ...call,
  data,
  dir,
  scratch,
  fs,
  spawn,
  write,
  /** How often this step has been called in this run, counting this call. */
  n: calls.filter((it) => it.step === step && it.env.DROVER_RUN === call.env.DROVER_RUN).length,
  sh: (command) => execSync(command, { encoding: "utf8", stdio: "pipe" }),
  read: (name) => fs.readFileSync(path.join(dir, name), "utf8"),
  doc: (name, text) => write(path.join(dir, name), text),
  /** Tells the test that the agent has got this far, and never ends. */
  hang() {
    write(path.join(scratch, "hanging"), "");
    return new Promise(() => setInterval(() => {}, 1000));
  },
  intake({ scores = "S:90 R:90 A:90 D:90", head = "" } = {}) {
    turn.doc(
      "intake.md",
      `# Intake: add a greeting\n${head}\n## Why\nPeople want one.\n\n## What Changes\n### A greeting file\n\n## Open Questions\n- Which language?\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n| 1 | Certain | Use English | The README does | ${scores} |\n`,
    );
  },
  plan(tasks = 2) {
    const lines = Array.from({ length: tasks }, (_, index) => `- [ ] T00${index + 1} Do a part`);
    turn.doc(
      "plan.md",
      `# Plan: greet\n\n## Requirements\nIt MUST greet.\n\n## Tasks\n${lines.join("\n")}\n\n## Acceptance\n- [ ] A-001 It greets\n`,
    );
  },
  tick: () => turn.doc("plan.md", turn.read("plan.md").replaceAll("[ ] T", "[x] T")),
  apply(text = "hello\n") {
    write("greeting.txt", text);
    turn.tick();
    return "Added the greeting.";
  },
  review(...must_fix) {
    const findings = { must_fix, should_fix: [], nice_to_have: [] };
    turn.doc(
      "result.json",
      JSON.stringify({ verdict: must_fix.length ? "fail" : "pass", findings }),
    );
  },
  /** Decides each comment in the prompt by the first word of its body, and otherwise fixes it. */
  triage() {
    const given = JSON.parse(/<comments>(.*)<\/comments>/s.exec(prompt)[1]);
    const comments = given.map(({ id, body }) => {
      const action = /^(defer|skip|note)\b/.exec(body)?.[1] ?? "fix";
      if (action === "fix") fs.appendFileSync("greeting.txt", `${body}\n`);
      return { id, action, reply: `About ${body}.` };
    });
    turn.doc("triage.json", JSON.stringify({ comments }));
  },
  hydrate: () => write("docs/memory/greeting.md", "It greets.\n"),
};

function act() {
  if (Object.hasOwn(steps, step)) return steps[step](turn);
  if (["intake", "plan", "apply", "review", "hydrate"].includes(step)) return turn[step]();
  if (step === "review-pr" && prompt.includes("<comments>")) return turn.triage();
  return `Reply of ${step}.`;
}

Promise.resolve(act()).then((reply) => {
  console.log(typeof reply === "string" ? reply : "Done.");
});
