import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { writeDurably } from "../../adapters/files/durable.ts";
import { isFile, readUserText } from "../../adapters/files/user-files.ts";
import { readList, stateOf } from "../../app/markdown-list.ts";
import { idFrom, newId } from "../../app/site.ts";
import { requireFitting } from "../../app/text-limit.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { isFabProject } from "./fab/project.ts";

export interface BacklogItem {
  readonly id: string;
  readonly done: boolean;
  /** A tracker's id for it. */
  readonly issue: string | null;
  readonly date: string | null;
  readonly text: string;
}

const WITH_ID = /^\s*[-*+]\s+\[.\]\s+\[[a-zA-Z\d]{4}\]/;

const FIELDS =
  /^(~~)?(?:\[([a-zA-Z\d]{4})\](?!\()\s*)?(?:\[([A-Z][A-Z\d]*-\d+)\]\s*)?(\(BUG\)\s*)?(?:(\d{4}-\d\d-\d\d):\s*)?(.*)$/s;

export function backlogFile(root: string): string {
  const fab = join(root, "fab", "backlog.md");
  return isFabProject(root) || isFile(fab) ? fab : join(root, ".drover", "backlog.md");
}

export function readBacklog(root: string): BacklogItem[] {
  return itemsIn(backlogFile(root)).map(({ item }) => item);
}

/** A line with no id takes one from its words, so that reading the file never edits it. */
function itemsIn(file: string): { item: BacklogItem; line: number; box: string | undefined }[] {
  const listed = readList(readUserText(file) ?? "", file, WITH_ID);
  const read = listed.map((it) => ({ ...it, fields: FIELDS.exec(it.text) ?? [] }));
  const taken = new Set(read.map(({ fields }) => fields[2]?.toLowerCase()));
  return read.flatMap(({ line, box, fields }) => {
    const [, struck = "", written, issue = null, bug = "", date = null, words = ""] = fields;
    const text = (bug + words).replace(/\s*\n\s*/g, "\n");
    if (!written && text === "") return [];
    let id = written?.toLowerCase() ?? idFrom(text).slice(0, 4);
    while (!written && taken.has(id)) id = idFrom(id).slice(0, 4);
    taken.add(id);
    const done = stateOf(box, struck + words) === "closed";
    return { item: { id, done, issue, date, text }, line, box };
  });
}

export async function addToBacklog(root: string, words: string): Promise<BacklogItem> {
  const text = words.trim();
  if (text === "")
    throw new InputError("empty_request", "Say what to remember.", {
      remedies: [remedy("Add an item", "add_to_backlog", {})],
    });
  requireFitting(text, "The item");
  const taken = readBacklog(root).map(({ id }) => id);
  let id = newId().slice(0, 4);
  while (taken.includes(id)) id = newId().slice(0, 4);
  const date = new Date().toISOString().slice(0, 10);
  // A later line that looked like an item would become one.
  const lines = text
    .split(/\r\n?|\n/)
    .map((it, index) => (index > 0 && WITH_ID.test(it) ? `\\${it.trim()}` : it));
  await edit(root, (old) => {
    const end = old.includes("\r\n") ? "\r\n" : "\n";
    const head = old.trim() === "" ? `# Backlog${end}` : old.trimEnd();
    return `${head}${end}- [ ] [${id}] ${date}: ${lines.join(`${end}  `)}${end}`;
  });
  return { id, done: false, issue: null, date, text };
}

/** Ticks an item in place. False if there is none with that id. */
export async function tickBacklog(root: string, id: string): Promise<boolean> {
  const found = itemsIn(backlogFile(root)).find(({ item }) => item.id === id.toLowerCase());
  if (!found || found.item.done) return found !== undefined;
  const { line, box } = found;
  const tick = (text: string): string =>
    box
      ? text.replace(/\[\s*[^\]\s]?\s*\]|☐/u, "[x]")
      : text.replace(/^\s*(\d+[.)]|\S)\s*/, (bullet) => `${bullet.trimEnd()} [x] `);
  await edit(root, (old) =>
    old
      .split(/(?<=\n|\r(?!\n))/)
      .map((text, index) => (index + 1 === line ? tick(text) : text))
      .join(""),
  );
  return true;
}

async function edit(root: string, change: (old: string) => string): Promise<void> {
  const file = await realpath(backlogFile(root)).catch(() => backlogFile(root));
  await writeDurably(file, change(readUserText(file) ?? ""));
}
