import type { ReasonCode } from "../../../kernel/errors.ts";
import { clip } from "../../../kernel/text.ts";
import type { Delivery } from "../../../steps/pane-prompt.ts";
import {
  type Decider,
  describeReply,
  type Keys,
  mayBePicked,
  type Prompt,
  type Reply,
  SIGNED_OUT_INDICATOR,
} from "../../../steps/pane-prompt.ts";
import type { Failed, Judgment } from "./contracts.ts";
import type { FleetDraft } from "./events.ts";
import { askForLook, beginJob, changeFleet, changePane, dropJobs, log, tell } from "./moves.ts";
import { type Asking, type Entry, type Job, nameOf } from "./state.ts";

const DEFAULT_AFTER_MS = 30 * 60_000;

/** A program that asks without end is then answered at the pace of ticks. */
const MAX_FOLLOW_UPS = 10;

/** Each may have cost a judgment. */
const MAX_MISSES = 3;

interface Shown {
  readonly prompt: Prompt | null;
  readonly forbidden: string | null;
}

/** Decides what to do about what a live pane shows. */
export function consider(draft: FleetDraft, entry: Entry, shown: Shown, at: number): void {
  const { pane, asking } = entry;
  const { prompt, forbidden } = shown;
  if (asking?.status === "answering") return;
  if (asking && asking.prompt.mark === prompt?.mark) {
    if (prompt.digest !== asking.prompt.digest)
      changePane(draft, pane, { asking: { ...asking, prompt, since: at } });
    else if (!forbidden && at >= (defaultsAt(asking) ?? Number.POSITIVE_INFINITY))
      answer(draft, entry, { by: "default", prompt, reply: { choice: prompt.stated ?? 0 } }, at);
    return;
  }
  if (asking) {
    dropJobs(draft, (job) => job.do === "judge" && job.pane === pane);
    log(draft, "question_gone", nameOf(entry), `'${asking.prompt.summary}' is no longer asked.`);
    changePane(draft, pane, { asking: null });
  }
  if (prompt) meet(draft, entry, { prompt, forbidden }, at);
}

export function defaultsAt({ status, prompt, since }: Asking): number | null {
  const choice = prompt.choices[prompt.stated ?? 0];
  const isSafe = mayBePicked(choice) && (prompt.stated !== null || choice?.effect !== "no");
  return status === "left_open" && isSafe ? since + DEFAULT_AFTER_MS : null;
}

function meet(
  draft: FleetDraft,
  entry: Entry,
  shown: Shown & { prompt: Prompt },
  at: number,
): void {
  const { prompt } = shown;
  const why = reservedBecause(entry, shown);
  if (why) escalate(draft, entry, { prompt, why, since: at });
  else if (prompt.kind === "permission" || prompt.kind === "confirm") {
    const choice = prompt.choices.findIndex(({ effect }) => effect === "yes");
    if (choice >= 0) answer(draft, entry, { by: "routine", prompt, reply: { choice } }, at);
    else escalate(draft, entry, { prompt, why: "No option allows it just once", since: at });
  } else {
    changePane(draft, entry.pane, { asking: { prompt, status: "judging", why: null, since: at } });
    beginJob(draft, { do: "judge", pane: entry.pane, prompt });
  }
}

/** Why only a person may answer, if that is so. */
function reservedBecause({ autoAnswer }: Entry, { prompt, forbidden }: Shown): string | null {
  if (prompt?.kind === "guarded") return "Logins, trust, billing and upgrades are for a person";
  if (forbidden) return `It is on the never-approve list (${forbidden})`;
  if (prompt?.kind === "unknown")
    return "Drover cannot read all of this dialog, or does not know it";
  return autoAnswer ? null : "Auto-answer is off for this pane";
}

export function judged(
  draft: FleetDraft,
  { pane, prompt }: Job & { do: "judge" },
  judgment: Judgment | Failed,
  at: number,
): void {
  const entry = draft.state.entries[pane];
  if (entry?.asking?.status !== "judging") return;
  const open = { prompt: entry.asking.prompt, since: at };
  const isMenu = prompt.kind === "menu";
  if ("error" in judgment) {
    const why = judgment.error;
    if (isMenu) leaveOpen(draft, entry, { ...open, why, status: "escalated" });
    else escalate(draft, entry, { ...open, why });
    return;
  }
  const { reply, reason: why } = judgment;
  const fits = reply && ("text" in reply ? !isMenu : mayBePicked(prompt.choices[reply.choice]));
  const by = judgment.class;
  if (fits && (by === "routine" || (by === "strategic" && isMenu)))
    answer(draft, entry, { by, prompt, reply }, at);
  else if (isMenu && by !== "undeterminable")
    leaveOpen(draft, entry, { ...open, why, status: "left_open" });
  else escalate(draft, entry, { ...open, why });
}

const notified = ({ state }: FleetDraft): string =>
  state.settings.isSilent ? "no channel to notify" : "notified";

function leaveOpen(draft: FleetDraft, entry: Entry, asking: Asking): void {
  const { summary } = asking.prompt;
  const line = `strategic '${summary}' left open · ${notified(draft)}. Please respond.`;
  changePane(draft, entry.pane, { asking });
  log(draft, "left_open", nameOf(entry), line);
  tell(draft, entry, "strategic question", summary);
}

function escalate(draft: FleetDraft, entry: Entry, asking: Omit<Asking, "status">): void {
  const { summary, indicator } = asking.prompt;
  const line = `can't determine answer for '${summary}'. Please respond.`;
  changePane(draft, entry.pane, { asking: { ...asking, status: "escalated" } });
  log(draft, "undeterminable", nameOf(entry), line);
  tell(
    draft,
    entry,
    indicator === SIGNED_OUT_INDICATOR ? "login expired" : "question for you",
    summary,
  );
}

export function answer(
  draft: FleetDraft,
  entry: Entry,
  keys: { by: Decider; prompt: Prompt; reply: Reply },
  at: number,
  ticket: string | null = null,
): void {
  const asking = { prompt: keys.prompt, status: "answering", why: null, since: at } as const;
  dropJobs(draft, (job) => job.do === "judge" && job.pane === entry.pane);
  changePane(draft, entry.pane, { asking });
  send(draft, entry, keys, ticket);
}

export function send(draft: FleetDraft, entry: Entry, keys: Keys, ticket: string | null): void {
  const { pane, birth, occupant } = entry;
  beginJob(draft, { do: "send", pane, birth, occupant, keys, ticket });
}

export function delivered(
  draft: FleetDraft,
  { pane, birth, keys, ticket }: Job & { do: "send" },
  { outcome, detail, remedies }: Delivery,
  at: number,
): void {
  if (ticket)
    draft.add({
      type: "fleet.replied",
      ticket,
      outcome: { code: outcome, message: detail, ...(remedies && { remedies }) },
    });
  const found = draft.state.entries[pane];
  const entry = found?.birth === birth ? found : null;
  const name = entry ? nameOf(entry) : pane;
  if (outcome === "sent") log(draft, CODES[keys.by], name, lineFor(draft, keys));
  else log(draft, `send_${outcome}`, name, detail);
  if (!entry || !("prompt" in keys)) return;

  const { prompt, by, reply } = keys;
  if (outcome === "refused" || outcome === "unconfirmed") {
    escalate(draft, entry, { prompt, why: detail, since: at });
    return;
  }
  const misses = outcome === "changed" ? (entry.misses ?? 0) + 1 : 0;
  if (misses >= MAX_MISSES) {
    changePane(draft, pane, { misses: 0 });
    escalate(draft, entry, { prompt, why: "Its screen keeps changing", since: at });
    return;
  }
  changePane(draft, pane, { asking: null, misses });
  if (outcome === "sent" && by === "strategic")
    tell(draft, entry, "strategic question", `${prompt.summary} → ${describeReply(prompt, reply)}`);
  // One dialog often leads to the next, and no hook rings for that.
  if (draft.state.followUps >= MAX_FOLLOW_UPS) return;
  changeFleet(draft, { followUps: draft.state.followUps + 1 });
  askForLook(draft, "look");
}

const CODES: Readonly<Record<Keys["by"], ReasonCode>> = {
  routine: "auto_answered",
  strategic: "auto_picked",
  default: "auto_defaulted",
  person: "answered",
  route: "sent",
  nudge: "nudged",
};

function lineFor(draft: FleetDraft, keys: Keys): string {
  if (!("prompt" in keys))
    return `${keys.by === "nudge" ? "nudged with" : "sent"} '${clip(keys.text, 200)}'`;
  const what = `'${keys.prompt.summary}' → ${describeReply(keys.prompt, keys.reply)}`;
  const lines = {
    routine: `auto-answered ${what}`,
    strategic: `auto-picked strategic ${what} · ${notified(draft)}`,
    default: `auto-defaulted after 30m idle: ${what}`,
    person: `you answered ${what}`,
  };
  return lines[keys.by];
}
