import { lstat, readdir, rm, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { parse } from "yaml";
import { readText } from "../../../adapters/files/durable.ts";
import { untracked } from "../../../adapters/git/capture.ts";
import type { Git } from "../../../adapters/git/git.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { plainText } from "../../../kernel/markdown.ts";
import { isRecord } from "../../../kernel/record.ts";
import { some } from "../../../kernel/text.ts";
import { MEMORY_DIR } from "../machine/survey.ts";
import { isGenerated, type Row, withEntries, withTable } from "./memory-index.ts";

const MAX_DESCRIPTION_CHARS = 1000;

const isTopic = (name: string): boolean =>
  name.endsWith(".md") && !["index.md", "log.md", "log.seed.md"].includes(name);

interface Hydration {
  /** In the worktree. */
  readonly git: Git;
  readonly base: string;
  /** One line on the change, for the logs. */
  readonly summary: string;
  readonly day: string;
}

/** Checks the topics that a change has touched, and regenerates the indexes and logs above them. */
export async function indexMemory(
  hydration: Hydration,
): Promise<{ problem?: Reason; note?: Reason }> {
  const { git, base } = hydration;
  const root = join(git.cwd, MEMORY_DIR);
  const edited = await git.list([
    "diff",
    "--name-only",
    "--no-renames",
    "-z",
    base,
    "--",
    MEMORY_DIR,
  ]);
  const topics = [...new Set([...edited, ...(await untracked(git))])]
    .filter((path) => path.startsWith(`${MEMORY_DIR}/`) && isTopic(posix.basename(path)))
    .map((path) => path.slice(MEMORY_DIR.length + 1))
    .sort();
  for (const topic of topics) {
    const { length } = (await descriptionOf(join(root, topic))) ?? "";
    if (length <= MAX_DESCRIPTION_CHARS) continue;
    const message = `The description of ${MEMORY_DIR}/${topic} has ${length} characters. It goes in an index, so make it one line of under 500.`;
    return { problem: { code: "malformed_memory", message } };
  }

  const above = (path: string): string[] =>
    path === "." ? [] : [posix.dirname(path), ...above(posix.dirname(path))];
  const folders = [...new Set(topics.flatMap(above))].sort((a, b) => depth(b) - depth(a));
  const handWritten: string[] = [];
  for (const folder of folders) {
    if (!(await writeIndex(root, folder)))
      handWritten.push(posix.join(MEMORY_DIR, folder, "index.md"));
    const own = topics.filter((topic) => folder !== "." && posix.dirname(topic) === folder);
    if (own.length > 0) await writeLog(hydration, folder, own);
  }
  if (handWritten.length === 0) return {};
  const message = `${some(handWritten)} has no table of the generated kind, so Drover did not regenerate it.`;
  return { note: { code: "index_hand_written", message } };
}

const depth = (folder: string): number => (folder === "." ? 0 : folder.split("/").length);

async function descriptionOf(file: string): Promise<string | null> {
  const front = /^---\n(.*?)\n---/s.exec(plainText((await readText(file)) ?? ""))?.[1] ?? "";
  try {
    const fields: unknown = parse(front, { logLevel: "silent" });
    const text = isRecord(fields) ? fields.description : null;
    if (typeof text === "string") return text;
  } catch {
    // An unquoted colon spoils the YAML, and the line can still be read.
  }
  return /^description:\s*(.+)$/m.exec(front)?.[1] ?? null;
}

/** False if the index is a person's own. */
async function writeIndex(root: string, folder: string): Promise<boolean> {
  const dir = join(root, folder);
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => null);
  if (entries === null) return true;
  const index = await readText(join(dir, "index.md"));
  if (index?.trim() && !isGenerated(index)) return false;
  const files: Row[] = [];
  const domains: Row[] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const link = entry.isDirectory() ? `${entry.name}/index.md` : entry.name;
    const row = {
      name: entry.name.replace(/\.md$/, ""),
      link,
      description: await descriptionOf(join(dir, link)),
    };
    if (entry.isFile() && isTopic(entry.name)) files.push(row);
    if (entry.isDirectory() && (await readText(join(dir, link))) !== null) domains.push(row);
  }
  const blank =
    folder === "." ? '---\nfkf_version: "0.1"\n---\n# Memory' : `# ${posix.basename(folder)}`;
  const start = index?.trim() ? index.replaceAll("\r\n", "\n") : `${blank}\n`;
  await replace(
    join(dir, "index.md"),
    withTable(withTable(start, "File", files), "Domain", domains),
  );
  return true;
}

/** It starts from the base's log each time, so that a second hydrate adds no second entry. */
async function writeLog(
  hydration: Hydration,
  folder: string,
  topics: readonly string[],
): Promise<void> {
  const { git, base, summary, day } = hydration;
  const onBase = (path: string): Promise<string | null> =>
    git.ask(["cat-file", "blob", `${base}:${MEMORY_DIR}/${path}`]);
  const entries: string[] = [];
  for (const topic of topics) {
    const name = posix.basename(topic, ".md");
    const isGone = (await readText(join(git.cwd, MEMORY_DIR, topic))) === null;
    const verb = (await onBase(topic)) === null ? "Creation" : "Update";
    entries.push(
      `- ${isGone ? `**Removal** ${name}` : `**${verb}** [${name}](/${topic})`} — ${summary}`,
    );
  }
  const log = (await onBase(`${folder}/log.md`)) ?? `# Log: ${posix.basename(folder)}`;
  const dir = join(git.cwd, MEMORY_DIR, folder);
  if (await lstat(dir).catch(() => null))
    await replace(join(dir, "log.md"), withEntries(log, day, entries));
}

/** An agent may have left a link there, and Drover must not write where that leads. */
async function replace(file: string, text: string): Promise<void> {
  await rm(file, { force: true });
  await writeFile(file, text);
}
