import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { addCommands, COMMANDS, commandOf, typed } from "../../src/cli/render/commands.ts";
import { verdict } from "../../src/cli/render/run.ts";
import { Style } from "../../src/cli/render/style.ts";
import { KINDS } from "../../src/features/all.ts";
import { forRun, remedy } from "../../src/kernel/remedy.ts";
import { allOperations } from "../../src/operations/table.ts";
import { withAccepted } from "../../src/steps/actions.ts";

const AWKWARD = "it's $(here); a*";

/** Every argument that each operation can have. One that is not here takes a run, or nothing. */
const GIVEN = {
  resume_run: { id: "abc", retry: true, budget: "usd=80", reloadConfig: true },
  replace_verify: { id: "abc", row: AWKWARD },
  answer_step: { id: "abc", step: AWKWARD },
  set_config: { key: "check", value: AWKWARD, user: true },
  trust: { repo: AWKWARD, path: AWKWARD, commit: "f00", inputs: ["a=b c"], show: true },
  continue_change: { id: "abc", local: true },
  finish_stage: { id: "abc", stage: "review-pr" },
  revise_change: { id: "abc", text: AWKWARD },
  merge_change: { id: "abc", method: "rebase", allowUnchecked: true, accept: true },
  start_worker: { slots: "2" },
  prove_branch: { branch: AWKWARD },
  merge_entries: { ids: ["abc", "def"] },
  skip_queued_change: { change: "abc" },
  unskip_queued_change: { change: "abc" },
  enrol_pane: { pane: "%3" },
  answer_pane: { pane: "%3" },
  keep_lesson: { lesson: "f00", repo: AWKWARD },
  drop_lesson: { lesson: "f00", repo: AWKWARD },
  remove_schedule: { name: AWKWARD },
  update_watch: { name: AWKWARD, enabled: true },
};

const sample = (name) =>
  remedy("Do it", name, GIVEN[name] ?? (COMMANDS[name].length > 0 ? { id: "abc" } : {}));

/** Has a shell split the line, and the real program read each command in it. Gives their words. */
async function parse(line) {
  const shell = `drover() { printf '%s\\0' "$@"; echo; }; ${line}`;
  const commands = execFileSync("sh", ["-c", shell], { encoding: "utf8" }).split("\0\n");
  const all = commands.slice(0, -1).map((it) => it.split("\0"));
  for (const words of all) {
    let ran = false;
    const run = () => async () => {
      ran = true;
    };
    await buildProgram(run).parseAsync(words, { from: "user" });
    expect(ran, line).toBe(true);
  }
  return all.flat();
}

test("every remedy is a command that the program takes, with its text whole", async () => {
  for (const it of Object.keys(COMMANDS).map(sample)) {
    const words = await parse(commandOf(it));
    for (const value of Object.values(it.arguments).flat())
      if (value !== true) expect(words.join(" "), it.operation).toContain(value);
  }
});

test.for([
  ["do x", { agent: null, model: null, base: null, check: null, repo: null }],
  ["do x", { includeDirty: true, local: true, force: true, base: AWKWARD }],
  ["do x", { push: true }],
  ["run x", { ignoreUnsupported: true, input: "a=VALUE" }],
  ["steer x y", { step: null }],
  ["queue start", { rehearse: false, mode: "stacked-prs", tmuxSocket: null }],
  ["generate", { out: null, schema: null, type: null }],
  ["resume x", { verify: "row=COMMAND" }],
  ["config set a b", { user: true }],
  ["pane open", { session: null }],
  ["serve", { port: "0" }],
])("the options of a remedy can be added to drover %s", async ([command, options]) => {
  await parse(`drover ${command} ${typed(remedy("Do it", "repeat_with", options)).flags}`);
});

test("a remedy with the name of an operation of the API has that operation's arguments", async () => {
  const named = (await allOperations(KINDS)).filter(({ name }) => name in COMMANDS);
  expect(named.length).toBeGreaterThan(10);
  for (const { name, input } of named) {
    const { error } = input.safeParse(sample(name).arguments);
    // What is missing is for the caller to give, such as the commit that it has looked at.
    const wrong = error?.issues.filter(({ path }) => !path[0] || path[0] in sample(name).arguments);
    expect(wrong ?? [], name).toEqual([]);
  }
});

test("a run shows each remedy once, and none that it would refuse", () => {
  const remedies = [
    remedy("Raise the budget", "resume_run", { id: null, budget: "usd=9" }),
    remedy("Name another check", "replace_check", { id: null }),
    remedy("Name another set-up", "replace_setup", { id: null }),
    remedy("Accept it", "accept_change", { id: null }),
    remedy("Accept the other", "accept_change", { id: "def" }),
  ];
  const stored = { code: "budget_spent", message: "Spent.", remedies };
  const raise = { run: "abc", budget: "usd=9" };
  const reason = withAccepted(forRun({ ...stored, raise }, "abc"), {
    id: "abc",
    actions: ["resume"],
    resumeFlags: ["check"],
  });
  const run = { id: "abc", status: "waiting", reason, questions: [], actions: ["resume"] };
  expect(verdict(new Style({}, {}), run, { view: {}, here: true })).toEqual([
    "Waiting. Spent.",
    expect.stringMatching(/^ {2}resume +drover resume abc --budget usd=9$/),
    "  drover resume abc --check CMD  # Name another check",
    "  drover change accept def  # Accept the other",
  ]);
  expect(JSON.parse(JSON.stringify(reason, addCommands)).remedies[1]).toEqual({
    label: "Name another check",
    operation: "replace_check",
    arguments: { id: "abc" },
    command: "drover resume abc --check CMD",
  });
});
