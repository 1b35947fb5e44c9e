import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { readText, writeDurably } from "../../effects/files/durable.ts";
import { InputError } from "../../kernel/errors.ts";
import { newId } from "../site.ts";
import { isFabProject } from "./fab/project.ts";

export interface BacklogItem {
  readonly id: string;
  readonly done: boolean;
  /** A tracker's id for it. */
  readonly issue: string | null;
  readonly date: string | null;
  readonly text: string;
}

const ITEM =
  /^\s*[-*+]\s+\[([ xX])\]\s+\[([a-zA-Z\d]{4})\]\s*(?:\[([A-Z][A-Z\d]*-\d+)\]\s*)?(\(BUG\)\s*)?(?:(\d{4}-\d\d-\d\d):\s*)?(.*)$/;

const plain = (line: string): string =>
  stripVTControlCharacters(line).replaceAll("\u00A0", " ").trimEnd();

export function backlogFile(root: string): string {
  const fab = join(root, "fab", "backlog.md");
  return isFabProject(root) || existsSync(fab) ? fab : join(root, ".drover", "backlog.md");
}

export async function readBacklog(root: string): Promise<BacklogItem[]> {
  const items: BacklogItem[] = [];
  let isOpen = false;
  for (const line of ((await readText(backlogFile(root))) ?? "").split(/\r\n?|\n/).map(plain)) {
    const [, mark, id, issue = null, bug = "", date = null, text = ""] = ITEM.exec(line) ?? [];
    const last = items.at(-1);
    if (id) items.push({ id: id.toLowerCase(), done: mark !== " ", issue, date, text: bug + text });
    else if (last && isOpen && /^\s/.test(line))
      items[items.length - 1] = { ...last, text: `${last.text}\n${line.trim()}` };
    isOpen = Boolean(id) || (isOpen && /^(\s|$)/.test(line));
  }
  return items;
}

export async function addToBacklog(root: string, words: string): Promise<BacklogItem> {
  const text = words.trim();
  if (text === "")
    throw new InputError("empty_request", 'Say what to remember: drover backlog add "…".');
  const taken = (await readBacklog(root)).map(({ id }) => id);
  let id = newId().slice(0, 4);
  while (taken.includes(id)) id = newId().slice(0, 4);
  const date = new Date().toISOString().slice(0, 10);
  // A later line that looked like an item would become one.
  const lines = text
    .split(/\r\n?|\n/)
    .map((it, index) => (index > 0 && ITEM.test(it) ? `\\${it.trim()}` : it));
  await edit(root, (old) => {
    const end = old.includes("\r\n") ? "\r\n" : "\n";
    const head = old.trim() === "" ? `# Backlog${end}` : old.trimEnd();
    return `${head}${end}- [ ] [${id}] ${date}: ${lines.join(`${end}  `)}${end}`;
  });
  return { id, done: false, issue: null, date, text };
}

/** Ticks an item in place. False if there is none with that id. */
export async function tickBacklog(root: string, id: string): Promise<boolean> {
  const item = (await readBacklog(root)).find((it) => it.id === id.toLowerCase());
  const tick = (line: string): string =>
    ITEM.exec(plain(line))?.[2]?.toLowerCase() === item?.id ? line.replace(/\[\s\]/, "[x]") : line;
  if (item && !item.done) await edit(root, (old) => old.replace(/^.+$/gm, tick));
  return item !== undefined;
}

async function edit(root: string, change: (old: string) => string): Promise<void> {
  const file = await realpath(backlogFile(root)).catch(() => backlogFile(root));
  const old = (await readText(file)) ?? "";
  if (old.includes("\uFFFD") && !isUtf8(await readFile(file))) {
    const message = `${file} is not UTF-8, and editing it would spoil some of its letters. Save it as UTF-8, then try again.`;
    throw new InputError("invalid_backlog", message);
  }
  await writeDurably(file, change(old));
}
