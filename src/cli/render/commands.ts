import type { Reason } from "../../kernel/errors.ts";
import type { OperationName, Operations, Remedy } from "../../kernel/remedy.ts";
import { shellWord } from "../../kernel/text.ts";

// The one place where a remedy becomes a command.

type Word = string | false | undefined;

const WORDS = '"…"';

/** A value as one word, or the placeholder for one that the person gives. */
const value = (given: string | null, placeholder: string): string =>
  given === null ? placeholder : shellWord(given);

const option = (name: string, given: string | null | undefined, placeholder = ""): Word =>
  given !== undefined && `--${name} ${value(given, placeholder)}`;

/** A command that takes a run, and then these words. */
const onRun =
  (command: string, ...rest: string[]) =>
  ({ id }: { readonly id: string | null }): Word[] => [command, value(id, "ID"), ...rest];

const plain = (command: string) => (): Word[] => [command];

type Commands = {
  readonly [Name in Exclude<OperationName, "repeat_with">]: (given: Operations[Name]) => Word[];
};

/** What follows `drover`, for each operation. */
export const COMMANDS: Commands = {
  list_runs: plain("ls --all"),
  get_run: onRun("show"),
  get_log: onRun("logs"),
  follow_run: onRun("logs", "--follow"),
  attach_run: onRun("attach"),
  resume_run: (it) => [
    ...onRun("resume")(it),
    it.retry && "--retry",
    option("budget", it.budget),
    it.reloadConfig && "--reload-config",
  ],
  force_resume: onRun("resume", "--force"),
  take_over_run: onRun("resume", "--force"),
  replace_check: onRun("resume", "--check CMD"),
  replace_setup: onRun("resume", "--setup CMD"),
  replace_verify: (it) => [...onRun("resume")(it), "--verify", shellWord(`${it.row}=COMMAND`)],
  answer_step: (it) => [...onRun("answer")(it), option("step", it.step)],
  steer_run: onRun("steer", WORDS),
  fork_run: onRun("fork", "STEP"),

  list_config: plain("config"),
  set_config: (it) => [
    "config set",
    shellWord(it.key),
    value(it.value, it.key === "check" ? "CMD" : "VALUE"),
    it.user && "--user",
  ],
  trust: ({ path, repo, commit, inputs = [], show }) => [
    "trust",
    option("repo", repo),
    path !== undefined && value(path, "WORKFLOW"),
    option("commit", commit),
    ...inputs.map((it) => option("input", it)),
    show && "--show",
  ],
  restore_backup: plain("backup --restore DIR"),
  run_demo: plain("demo"),
  serve: plain("serve"),
  start_worker: ({ slots }) => ["worker", option("slots", slots, "N")],

  list_changes: plain("change list"),
  switch_change: plain("change switch NAME"),
  adopt_branch: plain("change adopt BRANCH"),
  continue_change: (it) => [...onRun("change continue")(it), it.local && "--local"],
  refresh_change: onRun("change refresh"),
  finish_stage: (it) => onRun("change finish", it.stage)(it),
  get_diff: onRun("change diff"),
  accept_change: onRun("change accept"),
  accept_and_resume: (it) => [...onRun("change accept")(it), ...onRun("&& drover resume")(it)],
  revise_change: (it) => [
    ...onRun("change revise")(it),
    it.text !== undefined && value(it.text, WORDS),
  ],
  reject_change: onRun("change reject"),
  push_change: onRun("change push"),
  merge_change: (it) => [
    ...onRun("change merge")(it),
    option("method", it.method),
    it.allowUnchecked && "--allow-unchecked",
    it.accept && "--accept",
  ],
  archive_change: onRun("change archive"),
  list_lessons: plain("lesson list"),
  keep_lesson: ({ lesson, repo }) => ["lesson keep", shellWord(lesson), option("repo", repo)],
  drop_lesson: ({ lesson, repo }) => ["lesson drop", shellWord(lesson), option("repo", repo)],
  list_backlog: plain("backlog"),
  add_to_backlog: plain(`backlog add ${WORDS}`),
  prove_branch: ({ branch }) => ["prove", shellWord(branch)],

  get_queue: plain("queue"),
  add_to_queue: plain(`queue add ${WORDS}`),
  requeue_change: onRun("queue add"),
  edit_plan: onRun("queue edit"),
  start_queue: plain("queue start"),
  start_queue_now: plain("queue start --at now"),
  lift_quota: plain("queue start --quota 100"),
  merge_queue: plain("queue merge"),
  merge_entries: ({ ids }) => ["queue merge", option("only", ids.join(","))],
  pause_queue: plain("queue pause"),
  skip_queued_change: ({ change }) => ["queue skip", shellWord(change)],
  unskip_queued_change: ({ change }) => ["queue unskip", shellWord(change)],
  stop_queue: plain("queue stop"),

  list_schedules: plain("schedule list"),
  remove_schedule: ({ name }) => ["schedule remove", shellWord(name)],

  detach_operator: plain("operator start --detach"),
  start_operator: plain("operator start"),
  get_operator_log: plain("operator log"),
  map_panes: plain("pane map"),
  list_pane_questions: plain("pane questions"),
  enrol_pane: ({ pane }) => ["pane enrol", shellWord(pane)],
  answer_pane: ({ pane }) => ["pane answer", shellWord(pane), WORDS],
  list_notes: plain("note list --all"),
  list_watches: plain("watch list"),
  update_watch: ({ name, enabled }) => ["watch", enabled ? "resume" : "update", shellWord(name)],

  start_loop: plain(`loop start ${WORDS} --verify CMD`),
  generate_project: plain(`generate ${WORDS} --type TYPE`),
};

/** What stands for the value of each option that takes one. */
const PLACEHOLDERS: Readonly<Record<string, string>> = {
  base: "REF",
  check: "CMD",
  out: "DIR",
  port: "N",
  repo: "DIR",
  schema: "FILE",
  tmuxSocket: "PATH",
  type: "TYPE",
};

function flagsOf(options: Operations["repeat_with"]): string {
  const flags = Object.entries(options).map(([name, given]) => {
    const flag = name.replace(/[A-Z]/g, (it) => `-${it.toLowerCase()}`);
    if (typeof given === "boolean") return given ? `--${flag}` : `--no-${flag}`;
    return option(flag, given, PLACEHOLDERS[name] ?? "NAME");
  });
  return flags.join(" ");
}

/** What to type: a whole command, or the flags to add to the one that was given. */
export function typed({
  operation,
  arguments: given,
}: Remedy): { command: string } | { flags: string } {
  if (operation === "repeat_with") return { flags: flagsOf(given) };
  const words = (COMMANDS[operation] as (given: object) => Word[])(given);
  return { command: ["drover", ...words].filter(Boolean).join(" ") };
}

export function commandOf(remedy: Remedy): string {
  const it = typed(remedy);
  return "command" in it ? it.command : `add ${it.flags}`;
}

/** Its remedies as lines of plain text, for a reader who will act on them in a terminal. */
export function nextSteps({ remedies = [] }: Pick<Reason, "remedies">): string[] {
  return remedies.map((it) => `${it.label}: ${commandOf(it)}`);
}

export function withCommands(reason: Omit<Reason, "code">): string {
  return [reason.message, ...nextSteps(reason)].join("\n");
}

/** For `JSON.stringify`: gives each remedy in a document what to type for it. */
export function addCommands(key: string, found: unknown): unknown {
  if (key !== "remedies" || !Array.isArray(found)) return found;
  return found.map((it: Remedy) =>
    it?.operation === "repeat_with" || Object.hasOwn(COMMANDS, it?.operation)
      ? { ...it, ...typed(it) }
      : it,
  );
}
