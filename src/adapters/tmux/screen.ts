import { clip } from "../../kernel/text.ts";
import { type AgentState, type Prompt, SIGNED_OUT_INDICATOR } from "../../steps/pane-prompt.ts";
import { hashOf } from "../files/store.ts";
import { type Asked, readDialog } from "./dialog.ts";
import { type InputBox, inputBox, WINDOW } from "./input-box.ts";
import { readLinePrompt } from "./line-prompt.ts";
import { GUARDED } from "./never-approve.ts";

const MAX_LINES = 200;
const MAX_COLUMNS = 1000;

const WORKING =
  /\besc (to |again to )?interrupt\b|\(esc to cancel, \d|Retrying in \d+s \(Attempt|^\s*[⠀-⣿] \S|^[*·✢✳✶✻✽] \p{Lu}[\p{L}'-]+…|^[•◦] \p{Lu}.*\(\d+[smh]/u;

/** A spinner, a blinking bullet or a running count is no change. */
const MOVING = /^\s*[●⏺•◦*·✢✳✶✻✽⠀-⣿](?! \d+\.)|\b[\d.]{1,8}(m?s|m|h|k? tokens)\b/g;

/** After the sign of an error. An agent's own words begin with another, and may be about any login. */
const SIGNED_OUT =
  /^(∷|❯.*⎿) .*Please run \/login|^[■✕] .*(\b401\b|authentication_error|(log|sign) in again)/;

/** Under a dialog, this spinner is no sign of work. */
const AWAITING = /^\s*[⠀-⣿] Waiting for (user )?confirmation/;

/** OpenCode lays a window over its transcript and leaves its input box in sight. This is its title. */
const OVERLAY = /(?:^| {4})(\p{Lu}(?: ?[\w-]){2,50}) {8,}esc(?: {4}|$)/u;

export interface Reading {
  /** Null where the screen does not tell. */
  readonly state: AgentState | null;
  readonly prompt: Prompt | null;
  /** How the prompt is answered. */
  readonly asked: Asked | null;
  /** Why there is no prompt. */
  readonly skip: "blank_capture" | "state_changed" | "turn_boundary" | "no_indicator" | null;
  readonly box: InputBox | null;
  /** What an idle agent last said, if that is that its login has expired. */
  readonly signedOut: string | null;
  readonly digest: string;
}

const hash = (text: string): string => hashOf(text).slice(0, 16);

/** What a capture of a pane shows. An input box outranks all above it, which is only transcript. */
export function readScreen(capture: string): Reading {
  const all = capture.trimEnd().split("\n");
  const lines = all.slice(-MAX_LINES).map((line) => line.slice(0, MAX_COLUMNS).trimEnd());
  if (AWAITING.test(lines.at(-1) ?? "")) lines.pop();
  while (lines.at(-1) === "") lines.pop();
  const steady = lines.map((line) => line.replace(MOVING, "").trim());
  const digest = hash(steady.join("\n"));
  const none = { prompt: null, asked: null, box: null, signedOut: null, digest };
  if (capture.trim() === "") return { ...none, state: null, skip: "blank_capture" };

  const box = inputBox(lines);
  const asked = overlay(lines) ?? (box ? null : readDialog(lines));
  if (!asked) {
    const near = lines.slice(0, box?.row).filter((line) => line.trim());
    const signs = [...near.slice(box ? -8 : -2), ...(box ? lines.slice(box.row) : [])];
    if (signs.some((line) => WORKING.test(line)))
      return { ...none, box, state: "active", skip: "state_changed" };
    if (box) {
      const last = signedOut(lines.slice(0, box.row));
      return { ...none, box, signedOut: last, state: "idle", skip: "turn_boundary" };
    }
  }
  const question = asked ?? readLinePrompt(lines);
  if (!question) return { ...none, state: null, skip: "no_indicator" };
  const { indicator, choices, stated } = question;
  // What was cut off a line could be anything.
  const isCut = all.slice(-MAX_LINES).some((line) => line.trimEnd().length > MAX_COLUMNS);
  const kind =
    isCut && ["permission", "confirm"].includes(question.kind) ? "unknown" : question.kind;
  const text = question.lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+/, "");
  const mark = hash(text.replace(/[\s❯›●▸▶→>]/g, ""));
  const summary = clip(question.summary, 160);
  const prompt = { kind, indicator, summary, text, choices, stated, mark, digest };
  return { ...none, state: "waiting", prompt, asked: question, skip: null };
}

function overlay(lines: readonly string[]): Asked | null {
  if (!lines.slice(-WINDOW).some((line) => /╹▀{8}|ctrl\+p commands/.test(line))) return null;
  const summary = lines.map((line) => OVERLAY.exec(line)?.[1]).find(Boolean);
  if (!summary) return null;
  return {
    ...{ kind: GUARDED.test(summary) ? "guarded" : "unknown", indicator: "enumerated_options" },
    ...{ summary, lines: [summary], choices: [], stated: null, keys: "down", cursor: null },
  };
}

/** The agent's last word is that it is no longer signed in. */
function signedOut(transcript: readonly string[]): string | null {
  const at = transcript.findLastIndex((line) => /^ ?[^\s\p{L}\d─━▄✻]\s/u.test(line));
  const said =
    transcript
      .slice(Math.max(0, at))
      .join("\n")
      .split(/\n\n|\n─/)[0] ?? "";
  const words = said.replace(/\s+/g, " ").trim();
  return SIGNED_OUT.test(words) ? clip(words.replace(/^(.*⎿|\S) /, ""), 160) : null;
}

/**
 * Stands for a wait that has no dialog to answer: an expired login, or a question that a hook tells
 * of on a screen where none could be found.
 */
export function unreadPrompt({ digest, signedOut }: Reading): Prompt {
  const summary = signedOut ?? "It is waiting, on a screen that Drover cannot read";
  return {
    kind: signedOut ? "guarded" : "unknown",
    indicator: signedOut ? SIGNED_OUT_INDICATOR : "hook",
    summary,
    text: "",
    choices: [],
    stated: null,
    mark: hash(summary),
    digest,
  };
}
