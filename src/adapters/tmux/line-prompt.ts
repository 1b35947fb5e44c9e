import type { PromptKind } from "../../steps/pane-prompt.ts";
import type { Asked } from "./dialog.ts";
import { GUARDED } from "./never-approve.ts";
import { choiceOf, recommended } from "./options.ts";

// The questions of a program that writes line by line. It can only be waiting at its last one.

const MAX_LINE = 200;
const CONTEXT_LINES = 8;
/** Nothing marks where what a yes would agree to begins. */
const CONFIRM_LINES = 60;

/** A comment, a quotation, a diff, a shell's command or a log's line. */
const NOT_ASKED =
  /^\s*(#(?!\?$)|\/\/|\/?\*|>|[-+] |--?\w|[$%❯] |\[?\d{4}-\d\d-\d\d|\[?\d\d?:\d\d|\[?(INFO|WARN|WARNING|DEBUG|ERROR|TRACE)\b|[✓✔✗✖] |ok \d|\S+:\d+:|\S+@\S+[^$#]*[$#] )/;

/** An error, a commit or an address that happens to end in a question mark. */
const RHETORICAL =
  /^(\w*(error|exception)|fatal|warning|hint|help|note)\b.*:|^(cannot|can't|could not|couldn't|failed|unable)\b[^?]*\. (is|are|did|does|have)\b|\bdid you (mean|forget)\b|^(?=[a-f]*\d)[\da-f]{7,40} |^((GET|POST|PUT) \/|https?:)\S*$/i;

/** The keys that it takes follow the question, as in `Stage this hunk [y,n,q]?`. */
const WITH_KEYS = /\? ?[[(][^?]{0,80}[\])] ?[:>›»]?$|\[\w(,[\w?/])+\]\?$/;

/** The foot of a dialog whose options could not be made out. */
const DIALOG_FOOT =
  /^(press )?enter\b.{0,30}\b(confirm|select|submit|continue)\b.*\besc\b|·.*\benter to \w+ · esc to \w+$/i;

const YES_NO = /(?:[[(]y\/n[\])]|([[(]yes\/no(?:\/\S+)?[\])]))\s*(?:\[\w+\])?\s*[?:>]?$/i;
const ACTION = /\b(Allow|Approve|Confirm|Proceed)\?$/;
const IMPERATIVE = /\b(do you want to|should I|would you like)\b.*[?:]$/i;
const PRESS =
  /(^\W*|[.!] )(please )?(press|hit) (the )?\W?(any key|enter|return)\b(?!.*\bto (trigger|show|re-?run)\b)/i;
const ASKS_FOR =
  /^\W*(please )?(enter|paste|type(?! \w+:$)|choose|select|pick|provide|specify|input|your (choice|answer|name)|choice|selection|\[sudo\]|(\S+ )?(password|passphrase|username))\b.*[:>]$/i;
const OPTION = /^\s*[[(]?(\d{1,2})[.)\]]\s+(\S.*)$/;
/** Markdown numbers a list with a full stop, and so does an agent's reply. */
const MARKDOWN = /^\s*\d+\.\s/;
const SAYS_PICK = /^\W*(please )?(choose|select|pick)\b/i;
const ASKS_PICK = /\b(which|should|shall|would you|do you)\b.*\?$/i;
/** The line on which a number is typed. */
const TAKES_PICK =
  /^(#?\?|[:>])$|\b(which|choose|select(ion)?|pick|option|choice|number|default|enter for)\b.*[?:>)\]]$|[[(]\d+([-/]\d+)*[\])] ?[?:>]$/i;
const STATED = /\bdefault:? (?:is )?(\d+)|\benter for (\d+)|\[(\d+)\]/i;

export function readLinePrompt(lines: readonly string[]): Asked | null {
  const last = lines.at(-1)?.trim() ?? "";
  if (last.length > MAX_LINE || NOT_ASKED.test(last)) return null;
  const context = lines.slice(-CONTEXT_LINES);
  const asked = (kind: PromptKind, indicator: string, more: Partial<Asked> = {}): Asked => ({
    kind: GUARDED.test(more.summary ? `${more.summary} ${last}` : last) ? "guarded" : kind,
    ...{ indicator, summary: last, lines: context, choices: [], stated: null },
    ...{ keys: "line", cursor: null, ...more },
  });

  const yesNo = YES_NO.exec(last);
  const typed = yesNo?.[1] ? ["yes", "no"] : ["y", "n"];
  const binary = {
    typed,
    lines: lines.slice(-CONFIRM_LINES),
    choices: typed.map((label, index) => ({ ...choiceOf(index ? "No" : "Yes"), label })),
  };
  const confirm = GUARDED.test(context.join(" ")) ? "guarded" : "confirm";
  if (yesNo) return asked(confirm, "yes_no", binary);
  const menu = menuIn(lines);
  if (menu) return asked("menu", "enumerated_options", menu);
  // Only brackets say which key a program takes, so what merely ends in "Proceed?" must be all of it.
  if (ACTION.test(last))
    return /(^|[.!] )(\w+)\?$/.test(last)
      ? asked(confirm, "action_word", binary)
      : asked("open", "action_word");
  if (RHETORICAL.test(last)) return null;
  if (WITH_KEYS.test(last)) return asked("open", "question_mark");
  if (last.endsWith("?") && last.length < 120 && /\p{L}.*[\p{L}\d)'"`]\?$/u.test(last))
    return asked("open", "question_mark");
  if (IMPERATIVE.test(last)) return asked("open", "imperative_question");
  if (ASKS_FOR.test(last)) return asked("open", "colon_prompt");
  return PRESS.test(last) || DIALOG_FOOT.test(last) ? asked("unknown", "press_key") : null;
}

/** Options that count from 1, and words that ask for one. A question above a list is not enough. */
function menuIn(all: readonly string[]): Partial<Asked> | null {
  const lines = all.filter((line) => line.trim()).slice(-20);
  const last = lines.at(-1)?.trim() ?? "";
  const hasFoot = !OPTION.test(last);
  const first = lines.findLastIndex((line) => OPTION.exec(line)?.[1] === "1");
  const options = lines.slice(first, hasFoot ? -1 : undefined).map((line) => OPTION.exec(line));
  const counts = options.every((it, index) => Number(it?.[1]) === index + 1);
  if (first < 0 || options.length < 2 || !counts) return null;
  const head = lines[first - 1]?.trim() ?? "";
  const isProse = MARKDOWN.test(lines[first] ?? "");
  const headAsks = !NOT_ASKED.test(head) && (SAYS_PICK.test(head) || ASKS_PICK.test(head));
  const isMeant = headAsks && (!isProse || SAYS_PICK.test(head));
  const isMenu = hasFoot
    ? TAKES_PICK.test(last) || ASKS_FOR.test(last) || (isMeant && /[:>]$/.test(last))
    : isMeant;
  if (!isMenu) return null;
  const labels = options.map((it) => it?.[2] ?? "");
  const [, ...named] = STATED.exec(`${hasFoot ? last : ""} ${head}`) ?? [];
  const stated = Number(named.find(Boolean)) - 1;
  return {
    summary: headAsks || !/\w\?$/.test(last) ? head || last : last,
    lines: lines.slice(Math.max(0, first - CONTEXT_LINES)),
    choices: labels.map(choiceOf),
    typed: labels.map((_, index) => String(index + 1)),
    stated: labels[stated] ? stated : recommended(labels),
  };
}
