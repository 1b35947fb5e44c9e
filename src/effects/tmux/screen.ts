import { clip } from "../../kernel/text.ts";
import type { AgentState, Prompt } from "../../machines/fleet/prompt.ts";
import { hashOf } from "../files/store.ts";
import { type Asked, readDialog } from "./dialog.ts";
import { readLinePrompt } from "./line-prompt.ts";
import { GUARDED } from "./never-approve.ts";

/** How far up from the bottom an input box or a sign of work can be. */
const WINDOW = 20;
const MAX_LINES = 200;
const MAX_COLUMNS = 1000;

const WORKING =
  /\besc (to |again to )?interrupt\b|\(esc to cancel, \d|^\s*[⠀-⣿] \S|^[*·✢✳✶✻✽] \p{Lu}[\p{L}'-]+…|^[•◦] \p{Lu}.*\(\d+[smh]/u;

/** A spinner, a blinking bullet or a running count is no change. */
const MOVING = /^\s*[●⏺•◦*·✢✳✶✻✽⠀-⣿](?! \d+\.)|\b[\d.]{1,8}(m?s|m|h|k? tokens)\b/g;

const RULE = /^\s*[─━]{8,}/;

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
  /** The row and column where typing begins, in an input box that has a prompt sign. */
  readonly box: { readonly row: number; readonly column: number } | null;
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
  const none = { prompt: null, asked: null, box: null, digest };
  if (capture.trim() === "") return { ...none, state: null, skip: "blank_capture" };

  const box = inputBox(lines);
  const asked = overlay(lines) ?? (box ? null : readDialog(lines));
  if (!asked) {
    const near = lines.slice(0, box?.row).filter((line) => line.trim());
    const signs = [...near.slice(box ? -8 : -2), ...(box ? lines.slice(box.row) : [])];
    const found = { ...none, box: box && box.column > 0 ? box : null };
    if (signs.some((line) => WORKING.test(line)))
      return { ...found, state: "active", skip: "state_changed" };
    if (box) return { ...found, state: "idle", skip: "turn_boundary" };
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

function inputBox(lines: readonly string[]): { row: number; column: number } | null {
  for (let row = lines.length - 1; row >= Math.max(0, lines.length - WINDOW); row--) {
    const line = lines[row] ?? "";
    const below = lines.slice(row + 1).filter((it) => it.trim());
    const sign = /^(\s*│? ?[❯›>!] ?)(?!\s*\d+[.)] )/.exec(line.replace(/\u00a0/g, " "))?.[1];
    const isFramed =
      (RULE.test(lines[row - 1] ?? "") || /^\s*(▄{8}|╭─)/.test(lines[row - 1] ?? "")) &&
      below.some((it) => RULE.test(it) || /^\s*(▀{8}|╰─)/.test(it));
    // Without true colour, some programs draw no frame, and only the footer tells.
    const hasFooter =
      below.length <= 4 && /workspace \(|no sandbox|for shortcuts|context left/.test(below.join());
    const isLone = /^\s*[❯›>]$/.test(line) && below.length <= 1;
    if (sign && (isFramed || hasFooter || isLone) && !holdsMenu(below))
      return { row, column: sign.trimEnd().length + 1 };
    if (/^\s*╹▀{8}/.test(line)) return { row, column: 0 };
    const isBare =
      line === "" && RULE.test(lines[row - 1] ?? "") && RULE.test(lines[row + 1] ?? "");
    if (isBare && below.filter((it) => !RULE.test(it)).length <= 3) return { row, column: 0 };
  }
  return null;
}

/** A box with a dialog drawn under it is an old one, or a prompt in the transcript. */
function holdsMenu(below: readonly string[]): boolean {
  const closed = below.findIndex((line) => RULE.test(line) || /^\s*(▀{8}|╰─)/.test(line));
  return closed >= 0 && readDialog(below.slice(closed)) !== null;
}

/** Stands for a question that a hook tells of, on a screen where none could be found. */
export function unreadPrompt({ digest }: Reading): Prompt {
  const summary = "It is waiting, on a screen that Drover cannot read";
  return {
    kind: "unknown",
    indicator: "hook",
    summary,
    text: "",
    choices: [],
    stated: null,
    mark: "unread",
    digest,
  };
}
