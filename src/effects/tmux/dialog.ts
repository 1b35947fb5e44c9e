import type { Choice, PromptKind } from "../../machines/fleet/prompt.ts";
import { GUARDED } from "./never-approve.ts";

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
  readonly keys: "digit" | "down" | "across" | "line";
  /** The choice that the cursor is on, where the text shows it. */
  readonly cursor: number | null;
  /** For a line, what to type for each choice. */
  readonly typed?: readonly string[];
}

const NUMBERED = /^(\s*)([❯›●▸▶→>]\s*)?(\d{1,2})[.)]\s+(\S.*)$/;
const POINTED = /^(\s*[❯›●▸▶→]\s+)(\S.*)$/;
const ACROSS = /^\s*Allow once\s+Allow always\s+Reject\b|^\s*Confirm\s{2,}Cancel\b/;

const HINT =
  /\b(enter|esc|tab|space)(\/\w+)? (to )?(confirm|select|submit|cancel|continue|amend|toggle|dismiss|interrupt|back|skip|add|switch|edit|go back|exit|close|save|accept)|↑\/?↓|⇆|\^c quit|ctrl[+-]\w (to )?\w/i;

export const RULE = /^\s*[─━▔]{8,}/;
const BOX_TOP = /^\s*╭─/;

const PERMISSION =
  /Do you want to (proceed|create|make|overwrite|allow|write|edit|run|read|delete)\b[^?]{0,200}\?|Would you like to (run|make|grant) (the following|these)[^?]{0,40}\?|Allow execution of[^?]{0,200}\?|Apply this change\?|Permission required/;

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

const ALWAYS =
  /don['’]t ask again|\balways\b|\bsession\b|auto[ -](mode|accept|approve)|accept edits|allow all|clear context|bypass|remember|permanent/i;
const WORDS =
  /^(Type (something|your|here)|Tell \w+ what|Enter a custom|None of the above|Other\b|Chat about|Modify with)/i;

const SUBMIT = "Submit these answers?";

export function choiceOf(label: string): Choice {
  if (WORDS.test(label)) return { label, effect: "words" };
  if (/^(No|Reject|Deny|Cancel|Exit|Quit|Abort)\b/i.test(label)) return { label, effect: "no" };
  const isYes = /^(Yes(, (proceed|continue|just this once))?|Allow( once)?|Approve)( \(\w\))?$/i;
  if (isYes.test(label)) return { label, effect: "yes" };
  const widens = /^(Yes|Allow|Always)\b/i.test(label) && ALWAYS.test(label);
  return { label, effect: widens ? "always" : "plain" };
}

/** The line with its borders turned to spaces, so that columns stay where they are. */
const unboxed = (line: string): string =>
  line
    .replace(/^[\s│┃]+/, (edge) => " ".repeat(edge.length))
    .replace(/[│┃█]/g, " ")
    .replace(/^\s*[╭╰][─╮╯\s]*$|^\s*[╌▲▼↑↓]+\s*$/, "")
    .replace(/^(\s*)○ /, "$1  ")
    .trimEnd();

const flat = (lines: readonly string[]): string => lines.join(" ").replace(/\s+/g, " ").trim();

const indentOf = (line: string): number => line.length - line.trimStart().length;

interface Menu extends Pick<Asked, "keys" | "cursor"> {
  readonly first: number;
  readonly end: number;
  readonly labels: readonly string[];
  /** Each option with the lines under it, which may be the rest of its label. */
  readonly wholes: readonly string[];
}

export function readDialog(drawn: readonly string[]): Asked | null {
  const raw = withoutSidebar(drawn).map((line) =>
    line.replace(/[┌┐└┘]/g, (it) => "╭╮╰╯"["┌┐└┘".indexOf(it)] ?? it),
  );
  const lines = raw.map(unboxed);
  const menu = across(lines) ?? numbered(lines) ?? pointed(lines);
  return (menu && readMenu(raw, lines, menu)) ?? readPage(raw, lines);
}

/** In a wide pane OpenCode has a sidebar, with its name at the foot, on the same rows as a dialog. */
function withoutSidebar(lines: readonly string[]): readonly string[] {
  const column = lines.at(-1)?.search(/(?<= {2})• OpenCode \S+$/) ?? -1;
  if (column < 0) return lines;
  return lines.map((it) => (it.slice(column - 2, column) === "  " ? it.slice(0, column) : it));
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

export function recommended(labels: readonly string[]): number | null {
  const index = labels.findIndex((label) => /[([](default|recommended)[)\]]/i.test(label));
  return index < 0 ? null : index;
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

function paragraphsOf(head: readonly string[]): string[] {
  const lines = head.map((line) => (RULE.test(line) ? "" : line.trim().replace(/^[△?] /, "")));
  return lines
    .join("\n")
    .split(/\n{2,}/)
    .map((it) => it.trim())
    .filter(Boolean);
}

/** The transcript begins at the screen's edge, and a dialog with no border is set in from it. */
function afterSpeech(head: readonly string[]): readonly string[] {
  const rest = head.slice(head.findLastIndex((line) => /^\S/.test(line)) + 1);
  return rest.some(Boolean) ? rest : head;
}

/** What stands just above the options. */
function questionOf(head: readonly string[], { labels }: Menu): string {
  const last = flat([
    paragraphsOf(head)
      .at(-1)
      ?.replace(/^Question \d+\/\d+.*\n/, "") ?? "",
  ]);
  if (labels[0] === "Submit answers" && !last.endsWith("?")) return `${SUBMIT} ${last}`;
  return /^\s*Ready to code\?/m.test(head.join("\n")) ? `Ready to code? ${last}` : last;
}

/** What Claude Code sets between two dashed rules: the command, the path or the address. */
function fenced(raw: readonly string[]): string {
  const isFence = (line: string): boolean => /^╌{8}/.test(line);
  const end = Math.max(0, raw.findLastIndex(isFence));
  return flat(raw.slice(raw.findIndex(isFence) + 1, end).map(unboxed));
}

/** The question, and for a permission what it is about. */
function summaryOf(head: readonly string[], subject = ""): string {
  const paragraphs = paragraphsOf(head);
  const asked = PERMISSION.exec(flat(paragraphs))?.[0];
  if (!asked) return /^.*?\?/m.exec(paragraphs.join("\n"))?.[0] ?? flat(paragraphs.slice(0, 1));
  // An edit's question names its file, and its diff is no summary.
  if (subject && /proceed|fetch/.test(asked)) return `${asked} ${subject}`;
  const rest = paragraphs
    .map((it) => flat([it]).replace(asked, "").trim())
    .filter((it) => it && it !== "Action Required");
  const isCommand = /command|Shell/.test(`${asked} ${rest[0]}`) || /^Would/.test(asked);
  return `${asked} ${(isCommand ? rest.at(-1) : rest[0]) ?? ""}`.trim();
}

function across(lines: readonly string[]): Menu | null {
  const first = lines.findLastIndex((line) => ACROSS.test(line));
  const [shown] = ACROSS.exec(lines[first] ?? "") ?? [];
  if (!shown) return null;
  const labels = shown.trim().split(/\s{2,}/);
  return { first, end: first + 1, labels, wholes: labels, keys: "across", cursor: null };
}

/** The last run of options that counts up from 1. */
function numbered(lines: readonly string[]): Menu | null {
  const first = lines.findLastIndex((line) => NUMBERED.exec(line)?.[3] === "1");
  if (first < 0) return null;
  const [labels, wholes]: [string[], string[]] = [[], []];
  // At the screen's edge, this is the bullet with which a reply begins.
  if (lines[first]?.startsWith("●")) return null;
  const cursors: number[] = [];
  let [end, column] = [first, 0];
  for (const [index, line] of lines.entries()) {
    if (index < first || !line.trim() || RULE.test(line)) continue;
    const [, , cursor, number, label = ""] = NUMBERED.exec(line) ?? [];
    if (Number(number) === labels.length + 1) {
      if (cursor) cursors.push(labels.length);
      column = line.indexOf(`${number}`) + 2;
      labels.push(label.split(/\s{2,}/)[0] ?? "");
      wholes.push(label);
    } else if (index === end && indentOf(line) >= column)
      wholes.push(`${wholes.pop()} ${line.trim()}`);
    else break;
    end = index + 1;
  }
  if (labels.length < 2 || cursors.length > 1) return null;
  return { first, end, labels, wholes, keys: "digit", cursor: cursors[0] ?? null };
}

function pointed(lines: readonly string[]): Menu | null {
  const at = lines.findLastIndex((line) => POINTED.test(line));
  const column = POINTED.exec(lines[at] ?? "")?.[1]?.length;
  if (column === undefined) return null;
  const isOption = (line = ""): boolean => line.trim() !== "" && indentOf(line) === column;
  let [first, end] = [at, at + 1];
  while (isOption(lines[first - 1])) first--;
  while (isOption(lines[end])) end++;
  const labels = lines.slice(first, end).map((line) => line.slice(column));
  if (labels.length < 2) return null;
  return { first, end, labels, wholes: labels, keys: "down", cursor: at - first };
}
