import type { Choice, PromptKind } from "../../steps/pane-prompt.ts";
import { flat, indentOf, RULE, unboxed, withoutSidebar } from "./lines.ts";
import { GUARDED } from "./never-approve.ts";
import { choiceOf, findMenu, type Menu, recommended } from "./options.ts";
import { afterSpeech, fenced, PERMISSION, questionOf, SUBMIT, summaryOf } from "./summary.ts";

// The dialogs that a terminal UI draws in place of its input box. One counts only if it is the
// last thing on the screen, because an agent may print anything above that.

/** What was read, before it is given its marks. */
export interface Asked {
  readonly kind: PromptKind;
  readonly indicator: string;
  readonly summary: string;
  readonly lines: readonly string[];
  readonly choices: readonly Choice[];
  readonly stated: number | null;
  /** How a choice is made: by its digit, by moving down or across to it, or by typing a line. */
  readonly keys: Menu["keys"] | "line";
  /** The choice that the cursor is on, where the text shows it. */
  readonly cursor: number | null;
  /** For a line, what to type for each choice. */
  readonly typed?: readonly string[];
}

const HINT =
  /\b(enter|esc|tab|space)(\/\w+)? (to )?(confirm|select|submit|cancel|continue|amend|toggle|dismiss|interrupt|back|skip|add|switch|edit|go back|exit|close|save|accept)|↑\/?↓|⇆|\^c quit|ctrl[+-]\w (to )?\w/i;

const BOX_TOP = /^\s*╭─/;

/** Permission dialogs that have no border, and so begin at these words. */
const OWN_TOP = /Would you like to (run|make|grant)|Permission required|^\s*Question \d+\/\d+/;

/** The titles and options of an agent's own questions, and of a plan that it puts up for approval. */
const AGENTS_OWN =
  /^\s*(Question \d+\/\d+|Answer Questions|Ask( ·|\s{2})|Ready to (submit your answers|code\?|start implementation\?)|Implement this plan\?)|\d\.\s+(Type something|Type your own answer|Enter a custom value|None of the above)/m;

const ABOUT_A_TOOL =
  /^\s*(\$ |\? \w|\S+ command\b|(Create|Edit|Write|Read|Overwrite) file)|Would you like to (run|make|grant)|Permission required/m;

/** A program leaves out what does not fit, and that part could be anything. */
const ELIDED =
  /(…|\.\.\.) ?\+?(first |last )?\d+ (more )?lines|\d+ (more lines?|(lines? )?hidden)/i;

/** From its title down, OpenCode's panel grows to this many rows. It drops the rest with no sign. */
const FULL_PANEL_ROWS = 14;

export function readDialog(drawn: readonly string[]): Asked | null {
  const raw = withoutSidebar(drawn).map((line) =>
    line.replace(/[┌┐└┘]/g, (it) => "╭╮╰╯"["┌┐└┘".indexOf(it)] ?? it),
  );
  const lines = raw.map(unboxed);
  const menu = findMenu(lines);
  return (menu && readMenu(raw, lines, menu)) ?? readPage(raw, lines);
}

/** A panel with no options: a field to type in, or the answers so far, which Enter submits. */
function readPage(raw: readonly string[], lines: readonly string[]): Asked | null {
  const foot = lines.findLastIndex(Boolean);
  const isPanel = /^\s*[│┃]/.test(raw[foot] ?? "") && raw.length - foot <= 3;
  if (!isPanel || !/\benter (to )?(submit|confirm)\b.*\besc\b/i.test(lines[foot] ?? ""))
    return null;
  const head = lines.slice(topOf(raw, foot) ?? 0, foot);
  const review = head.findIndex((line) => /^\s*Review( your answers:)?$/.test(line));
  const page = { indicator: "press_key", lines: head, stated: null, keys: "down" } as const;
  if (review < 0)
    return { ...page, kind: "unknown", summary: summaryOf(head), choices: [], cursor: null };
  const summary = `${SUBMIT} ${flat(head.slice(review + 1))}`;
  return { ...page, kind: "menu", summary, choices: [choiceOf("Submit answers")], cursor: 0 };
}

function readMenu(raw: readonly string[], lines: readonly string[], menu: Menu): Asked | null {
  const footer = lines.slice(menu.end).filter((line) => line.trim() && !RULE.test(line));
  const hasHint =
    HINT.test(flat(footer)) || (footer.length === 0 && /^\? \S/.test(lines[menu.first - 1] ?? ""));
  const isBoxed =
    /^\s*╰─/.test(raw[raw.length - footer.length - 1] ?? "") || /^\s*╰(─|$)/.test(raw.at(-1) ?? "");
  // A shell's prompt, or any other line that is no hint, means that the dialog is history.
  const endsThere =
    footer.length <= 4 && footer.every((line) => indentOf(line) > 0 || HINT.test(line));
  // This footer is the transcript's, in which a past prompt has the sign of a cursor.
  if (footer.some((line) => line.includes("? for shortcuts"))) return null;
  // A list in an agent's reply has no cursor, and no panel in which colour could be one.
  const isDrawn =
    menu.cursor === null
      ? menu.keys === "across" || (hasHint && /^\s*[│┃]/.test(raw[menu.first] ?? ""))
      : hasHint || footer.length <= Number(isBoxed);
  if (!endsThere || !isDrawn || (menu.keys === "down" && !hasHint && !isBoxed)) return null;

  const top = topOf(raw, menu.first);
  const head = lines.slice(top ?? contextOf(lines, menu.first), menu.first);
  const body = [...head, ...lines.slice(menu.first, menu.end)].filter((it) => !RULE.test(it));
  const choices = menu.labels.map((label, index) => {
    const widens = choiceOf(menu.wholes[index] ?? "").effect === "always";
    return widens ? { label, effect: "always" as const } : choiceOf(label);
  });
  const isCut = ELIDED.test(footer.join(" ")) || (menu.keys === "across" && isPanelFull(raw));
  const kind = kindOf({ head, body, choices, isWhole: top !== null && !isCut });
  return {
    kind,
    indicator: kind === "permission" ? "permission" : "enumerated_options",
    summary:
      kind === "menu"
        ? questionOf(head, menu)
        : summaryOf(
            top === null ? afterSpeech(head) : head,
            fenced(raw.slice(top ?? 0, menu.first)),
          ),
    lines: body,
    // What is under an option describes it in a menu, and in a permission is the rest of its label.
    choices: choices.map((it, index) =>
      kind === "permission" && it.effect !== "yes"
        ? { ...it, label: menu.wholes[index] ?? "" }
        : it,
    ),
    stated: kind === "menu" ? recommended(menu.labels) : null,
    keys: menu.keys,
    cursor: menu.cursor,
  };
}

/** An edit's panel is always full, and its title names the file. */
function isPanelFull(raw: readonly string[]): boolean {
  const title = raw.findLastIndex((line) => line.includes("△ Permission required"));
  if (/^\s*┃\s+→ Edit /.test(raw[title + 1] ?? "")) return false;
  const fillsPane = raw.slice(0, title).every((line) => !unboxed(line));
  return fillsPane || raw.length - title >= FULL_PANEL_ROWS;
}

interface Parts {
  readonly head: readonly string[];
  readonly body: readonly string[];
  readonly choices: readonly Choice[];
  /** Its top is on the screen, and nothing says that a part is not. */
  readonly isWhole: boolean;
}

function kindOf({ head, body, choices, isWhole }: Parts): PromptKind {
  const offersWords = choices.some(({ label }) => /^(Type|Enter a custom|None of)/.test(label));
  const [grants, refuses] = (["yes", "no"] as const).map((it) =>
    choices.some(({ effect }) => effect === it),
  );
  const isPermission = PERMISSION.test(flat(head)) && grants && refuses && !offersWords;
  // The command that a permission is about may use any word, so its words say nothing of the kind.
  if (!(isPermission && ABOUT_A_TOOL.test(head.join("\n")))) {
    if (AGENTS_OWN.test(body.join("\n")))
      return choices.some(({ label }) => /^\[.\]/.test(label)) ? "unknown" : "menu";
    if (GUARDED.test(flat(body))) return "guarded";
  }
  return isPermission && isWhole && !ELIDED.test(flat(head)) ? "permission" : "unknown";
}

/** Where to read from, for a dialog with no top. Codex asks about a plan that is in its transcript. */
function contextOf(lines: readonly string[], first: number): number {
  const isPlan = lines
    .slice(Math.max(0, first - 3), first)
    .some((it) => it.trim() === "Implement this plan?");
  return Math.max(0, isPlan ? lines.lastIndexOf("• Proposed Plan") : first - 8);
}

/** The line where the dialog begins, or null if that has scrolled away. */
function topOf(raw: readonly string[], first: number): number | null {
  const above = raw.slice(0, first);
  const last = above.at(-1) ?? "";
  // Borders count only at the screen's edge, where no command or diff inside a dialog can be.
  let top = above.findLastIndex((line) => /^[─━▔]{8}|^ ?╭─/.test(line));
  if (/^\s*┃/.test(last)) top = above.findLastIndex((line) => !/^\s*┃/.test(line));
  else if (!/^\s*│/.test(last)) {
    const speech = above.findLastIndex((line) => /^[^\s─━╌]/.test(line));
    const own = above.findIndex((line, index) => index > speech && OWN_TOP.test(line));
    if (speech > top || top < 0) return own < 0 ? null : own;
  }
  if (top >= 0)
    return BOX_TOP.test(above[top] ?? "") || RULE.test(above[top] ?? "") ? top : top + 1;
  const own = above.findIndex((line) => OWN_TOP.test(unboxed(line)));
  return own < 0 ? null : own;
}
