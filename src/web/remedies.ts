import type { Standing } from "../client/index.ts";
import { href } from "./route.ts";

// The one place where a remedy becomes a link, a button, a dialog or plain words.

/** A reason, a note or an error. */
export type Told = Omit<NonNullable<Standing["reason"]>, "code">;

export type Remedy = NonNullable<Told["remedies"]>[number];

/** The buttons that a run has only when a remedy asks for them. */
export type RemedyButton = "reload" | "verify" | "start";

export type Way =
  | { readonly as: "link"; readonly label: string; readonly to: string }
  | { readonly as: "button"; readonly name: RemedyButton }
  | { readonly as: "dialog"; readonly label: string; readonly remedy: Remedy }
  | { readonly as: "advice"; readonly label: string }
  | { readonly as: "words"; readonly label: string };

/** Each is one of the buttons that a run has whenever it would accept that. */
const ON_RUN = [
  "resume_run",
  "answer_step",
  "steer_run",
  "accept_change",
  "accept_and_resume",
  "revise_change",
  "reject_change",
  "merge_change",
];

/** Each has a dialog, which is opened beside the run that it names. */
const ASKED_ON_RUN = [
  "replace_check",
  "replace_setup",
  "force_resume",
  "push_change",
  "continue_change",
  "finish_stage",
];

/** The options that a request can be repeated with, and that its form has a field for. */
const IN_FORMS = [
  ...["repo", "base", "agent", "check", "local", "includeDirty"],
  ...["input", "type", "schema", "mode", "rehearse", "step"],
];

const STARTS_QUEUE = ["start_queue", "start_queue_now", "lift_quota"];

/** Each is a button of the queue's. */
const ON_QUEUE = [...STARTS_QUEUE, "merge_queue", "merge_entries", "pause_queue", "stop_queue"];

const TABS: Readonly<Record<string, readonly string[]>> = {
  get_run: [],
  get_log: ["log"],
  follow_run: ["log"],
  get_diff: ["diff"],
  edit_plan: ["plan"],
};

/** The page that lists what was asked for, or that has a button for it in each row. */
const PAGES: Readonly<Record<string, string>> = {
  list_runs: "runs",
  list_changes: "runs",
  get_queue: "queue",
  skip_queued_change: "queue",
  unskip_queued_change: "queue",
  add_to_queue: "queue",
  get_operator_log: "fleet",
  list_pane_questions: "fleet",
  answer_pane: "fleet",
  list_notes: "fleet",
  list_watches: "fleet",
};

/** `beside` is the run whose buttons are next to it. Null is for a remedy that those already give. */
function wayOf(remedy: Remedy, beside?: Standing): Way | null {
  const { operation, arguments: given } = remedy;
  const label = byTitles(remedy.label, beside);
  const dialog = (words = label): Way => ({ as: "dialog", label: words, remedy });
  const link = (...path: string[]): Way => ({ as: "link", label, to: href(...path) });
  const button = (name: RemedyButton): Way => ({ as: "button", name });
  const id = typeof given.id === "string" ? given.id : null;
  if (beside && id === beside.id) {
    if (given.reloadConfig) return button("reload");
    if (operation === "replace_verify") return button("verify");
    if (ON_RUN.includes(operation)) return null;
    // A change that has ended is resumed only to take its branch in again.
    const resumesEnded = beside.status === "succeeded" && beside.actions.includes("resume");
    if (operation === "continue_change" && resumesEnded) return null;
    if (ASKED_ON_RUN.includes(operation)) return dialog();
  }
  if (operation === "trust" && given.path !== null)
    return given.show ? null : dialog("Read and approve them");
  if (operation === "set_config" || operation === "requeue_change") return dialog();
  if (operation === "repeat_with" && given.push) return dialog();
  if (operation === "repeat_with" && Object.keys(given).every((it) => IN_FORMS.includes(it)))
    return beside ? { as: "advice", label } : null;
  // These are said only to someone who has that form open.
  if (operation === "start_loop" || operation === "generate_project") return null;
  if (given.budget && beside?.raise && !beside.queue) return null;
  if (beside?.queue && STARTS_QUEUE.includes(operation)) return button("start");
  if (ON_QUEUE.includes(operation)) return beside?.queue ? null : link("queue");
  const tab = [...ON_RUN, ...ASKED_ON_RUN, "replace_verify"].includes(operation)
    ? []
    : TABS[operation];
  if (id && tab) return link("runs", id, ...tab);
  const page = operation === "update_watch" && given.enabled ? "fleet" : PAGES[operation];
  return page ? link(page) : { as: "words", label };
}

/** A queue's messages name its changes by the ids that commands take. A page has no use for those. */
export function byTitles(text: string, beside?: Standing): string {
  const entries = beside?.queue?.entries;
  if (!entries) return text;
  return text.replace(/\b\w{8}\b/g, (word) => {
    const title = entries.find(({ id }) => id === word)?.title;
    return title ? `“${title}”` : word;
  });
}

export function waysOf({ remedies = [] }: Told, beside?: Standing): Way[] {
  return remedies.flatMap((it) => wayOf(it, beside) ?? []);
}

const COMMAND = /`(drover [a-z]|--[a-z])/;

/**
 * A reason that was stored before there were remedies has commands in its text. Gives the text
 * without the sentences that name one, and those sentences.
 */
export function apartFromCommands({ message, remedies }: Told): [string, string] {
  if (remedies || !COMMAND.test(message)) return [message, ""];
  const sentences = message.split(/(?<=[.?] |\n)(?=[A-Z`])/);
  const joined = (hasCommand: boolean): string =>
    sentences
      .filter((it) => COMMAND.test(it) === hasCommand)
      .join("")
      .trim();
  return [joined(false), joined(true)];
}
