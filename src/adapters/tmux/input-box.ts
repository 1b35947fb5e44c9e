import { readDialog } from "./dialog.ts";
import { RULE } from "./lines.ts";

/** How far up from the bottom an input box can begin. */
export const WINDOW = 20;

const SIGN = /^\s*│? ?([❯›>!])/;
const FRAME_END = /^\s*([─━▀]{8}|╰─)/;
const FOOTER = /workspace \(|no sandbox|for shortcuts|context left/;

/** Where an agent takes its next prompt. */
export interface InputBox {
  /** The first row that is typed in. */
  readonly row: number;
  readonly rows: number;
  /** What is typed would be run by a shell, and not read by the agent. */
  readonly isShell: boolean;
}

export function inputBox(lines: readonly string[]): InputBox | null {
  for (let row = lines.length - 1; row >= Math.max(0, lines.length - WINDOW); row--) {
    const box = signed(lines, row) ?? barred(lines, row) ?? bare(lines, row);
    if (box) return box;
  }
  return null;
}

/** It begins with a prompt sign, and has a frame around it or a footer under it. */
function signed(lines: readonly string[], row: number): InputBox | null {
  const line = lines[row] ?? "";
  const [lead, sign] = SIGN.exec(line) ?? [];
  if (!lead) return null;
  const [above = "", after] = [lines[row - 1], lines.slice(row + 1)];
  const closed = after.findIndex((it) => FRAME_END.test(it));
  // A box with a dialog drawn under it is an old one, or a prompt in the transcript.
  if (closed >= 0 && readDialog(after.slice(closed))) return null;
  const isShell = sign === "!";
  // A draft may be a numbered list, which looks like a menu with its cursor on the first option.
  const isList = /^\s*\d+[.)] /.test(line.slice(lead.length));
  const isFramed = RULE.test(above) || /^\s*▄{8}/.test(above) || (/^\s*╭─/.test(above) && !isList);
  if (closed >= 0) return isFramed ? { row, rows: closed + 1, isShell } : null;

  // Without true colour, some programs draw no frame, and only the footer tells.
  const footer = after.slice(Math.max(0, after.indexOf(""))).filter(Boolean);
  const hasFooter = footer.length <= 4 && FOOTER.test(footer.join()) && (!isList || sign === ">");
  const isLone = /^\s*[❯›>]$/.test(line) && after.filter(Boolean).length <= 1;
  const rows =
    Math.max(
      0,
      after.findIndex((it) => FOOTER.test(it)),
    ) + 1;
  return hasFooter || isLone ? { row, rows, isShell } : null;
}

/** OpenCode's has a bar down its side: a margin, the text, a margin and then its mode. */
function barred(lines: readonly string[], foot: number): InputBox | null {
  if (!/^\s*╹▀{8}/.test(lines[foot] ?? "")) return null;
  const top = lines.slice(0, foot).findLastIndex((line) => !/^\s*┃/.test(line)) + 1;
  const row = Math.min(top + 1, foot);
  const isShell = /^\s*┃ +Shell\b/.test(lines[foot - 1] ?? "");
  return { row, rows: Math.max(1, foot - 2 - row), isShell };
}

/** An empty row between two rules. */
function bare(lines: readonly string[], row: number): InputBox | null {
  const isFramed = RULE.test(lines[row - 1] ?? "") && RULE.test(lines[row + 1] ?? "");
  const footer = lines.slice(row + 2).filter((line) => line && !RULE.test(line));
  return lines[row] === "" && isFramed && footer.length <= 3
    ? { row, rows: 1, isShell: false }
    : null;
}

/** Something is typed in the box. A hint there leaves the cursor at its start. */
export function holdsDraft(lines: readonly string[], [column = 0, row = 0]: number[]): boolean {
  const box = inputBox(lines);
  if (!box || row < box.row || row >= box.row + box.rows) return false;
  const isTyped = (text = ""): boolean => /[^\s│┃❯›>!]/.test(text);
  return row > box.row || isTyped(lines[row]?.slice(0, column));
}
