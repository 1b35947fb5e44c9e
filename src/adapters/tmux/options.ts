import type { Choice } from "../../steps/pane-prompt.ts";
import { indentOf, RULE } from "./lines.ts";

// The options on a screen, and what picking each would do.

const NUMBERED = /^(\s*)([❯›●▸▶→>]\s*)?(\d{1,2})[.)]\s+(\S.*)$/;
const POINTED = /^(\s*[❯›●▸▶→]\s+)(\S.*)$/;
const ACROSS = /^\s*Allow once\s+Allow always\s+Reject\b|^\s*Confirm\s{2,}Cancel\b/;

const ALWAYS =
  /don['’]t ask again|\balways\b|\bsession\b|auto[ -](mode|accept|approve)|accept edits|allow all|clear context|bypass|remember|permanent/i;
const WORDS =
  /^(Type (something|your|here)|Tell \w+ what|Enter a custom|None of the above|Other\b|Chat about|Modify with)/i;

export function choiceOf(label: string): Choice {
  if (WORDS.test(label)) return { label, effect: "words" };
  if (/^(No|Reject|Deny|Cancel|Exit|Quit|Abort)\b/i.test(label)) return { label, effect: "no" };
  const isYes = /^(Yes(, (proceed|continue|just this once))?|Allow( once)?|Approve)( \(\w\))?$/i;
  if (isYes.test(label)) return { label, effect: "yes" };
  const widens = /^(Yes|Allow|Always)\b/i.test(label) && ALWAYS.test(label);
  return { label, effect: widens ? "always" : "plain" };
}

export interface Menu {
  readonly keys: "digit" | "down" | "across";
  readonly cursor: number | null;
  readonly first: number;
  readonly end: number;
  readonly labels: readonly string[];
  /** Each option with the lines under it, which may be the rest of its label. */
  readonly wholes: readonly string[];
}

export function recommended(labels: readonly string[]): number | null {
  const index = labels.findIndex((label) => /[([](default|recommended)[)\]]/i.test(label));
  return index < 0 ? null : index;
}

export function findMenu(lines: readonly string[]): Menu | null {
  return across(lines) ?? numbered(lines) ?? pointed(lines);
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
