// A scripted `command` agent. A test overrides any step with a function of the turn, which runs in
// this process, so it can use nothing from the test's own scope but `turn.data`.

const fs = require("node:fs");
const path = require("node:path");
const { withUsualWork } = require("./usual-work.cjs");

// It starts thousands of times, so Node's processes and streams are loaded only for a step that uses them.
const processes = () => require("node:child_process");

const [scratch, provider] = process.argv.slice(2);
const {
  DROVER_STEP: step,
  DROVER_DIR: dir,
  DROVER_SESSION: session,
  DROVER_MODEL: model,
} = process.env;
const { steps, data } = require(path.join(scratch, "script.cjs"));
const callsFile = path.join(scratch, "calls.jsonl");
const prompt = fs.readFileSync(0, "utf8");

const call = { step, provider, model, session, prompt, cwd: process.cwd(), env: process.env };
fs.appendFileSync(callsFile, `${JSON.stringify(call)}\n`);
const calls = fs.readFileSync(callsFile, "utf8").trim().split("\n").map(JSON.parse);

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

const turn = withUsualWork({
  ...call,
  data,
  dir,
  scratch,
  fs,
  spawn: (...args) => processes().spawn(...args),
  write,
  /** How often this step has been called in this run, counting this call. */
  n: calls.filter((it) => it.step === step && it.env.DROVER_RUN === call.env.DROVER_RUN).length,
  sh: (command) => processes().execSync(command, { encoding: "utf8", stdio: "pipe" }),
  read: (name) => fs.readFileSync(path.join(dir, name), "utf8"),
  doc: (name, text) => write(path.join(dir, name), text),
  /** Tells the test that the agent has got this far, and never ends. */
  hang() {
    write(path.join(scratch, "hanging"), "");
    return new Promise(() => setInterval(() => {}, 1000));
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
});

function act() {
  if (Object.hasOwn(steps, step)) return steps[step](turn);
  if (["intake", "plan", "apply", "review", "hydrate"].includes(step)) return turn[step]();
  if (step === "review-pr" && prompt.includes("<comments>")) return turn.triage();
  return `Reply of ${step}.`;
}

Promise.resolve(act()).then((reply) => {
  fs.writeFileSync(1, `${typeof reply === "string" ? reply : "Done."}\n`);
});
