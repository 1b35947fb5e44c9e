import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { DroverError, errorCode, errorMessage } from "../../kernel/errors.ts";
import { childEnv } from "../process/environment.ts";
import { decodeInput } from "./text.ts";

// The files in which a person tells Drover what to do. One that a sparse checkout leaves out is
// read from HEAD, so that the same commit means the same in every checkout.

export interface Entry {
  readonly name: string;
  readonly kind: "file" | "executable" | "folder" | "other";
}

const KINDS: Readonly<Record<string, Entry["kind"]>> = {
  "100644": "file",
  "100755": "executable",
  "040000": "folder",
};

/** Null if there is no such file. */
export function readUserText(path: string): string | null {
  const bytes = readUserFile(path);
  return bytes && decodeInput(bytes, path);
}

export function readUserFile(path: string): Buffer | null {
  try {
    return readFileSync(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR", "EISDIR"].includes(errorCode(error) ?? "")) throw error;
    const found = leftOut(path);
    return found?.type === "blob" ? found.content : null;
  }
}

export function isFile(path: string): boolean {
  return stat(path)?.isFile() ?? leftOut(path)?.type === "blob";
}

export function isFolder(path: string): boolean {
  return stat(path)?.isDirectory() ?? leftOut(path)?.type === "tree";
}

/** In the order of their names. Empty if there is no such folder. */
export function entriesIn(dir: string): Entry[] {
  const present = stat(dir)?.isDirectory() ? readdirSync(dir, { withFileTypes: true }) : [];
  const entries = present.map((it): Entry => {
    const { name } = it;
    if (!it.isFile()) return { name, kind: it.isDirectory() ? "folder" : "other" };
    return { name, kind: statSync(join(dir, name)).mode & 0o100 ? "executable" : "file" };
  });
  const tree = committed(dir);
  if (tree?.type === "tree") {
    const known = new Set([...present.map(({ name }) => join(dir, name)), ...deleted(tree, dir)]);
    for (const line of String(git(tree.root, ["ls-tree", "-z", tree.id])).split("\0")) {
      const [, mode = "", name] = /^(\d+) [^\t]+\t(.*)$/s.exec(line) ?? [];
      if (name && !known.has(join(dir, name))) entries.push({ name, kind: KINDS[mode] ?? "other" });
    }
  }
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/**
 * The top of the checkout that a path is in. Git is not asked, because a commit can hold a folder
 * that git takes for a bare repository, and cannot hold one named `.git`.
 */
export function checkoutAround(path: string): string | null {
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? null : checkoutAround(dirname(path));
}

function stat(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

interface Committed {
  readonly root: string;
  /** False after `git clone --no-checkout`, where git takes every file for deleted. */
  readonly hasIndex: boolean;
  readonly id: string;
  readonly type: string;
  readonly content: Buffer;
}

function leftOut(path: string): Committed | null {
  const found = committed(path);
  return found && !deleted(found, path).includes(path) ? found : null;
}

/** What HEAD has at a path. Null in a whole checkout, for which no process is started. */
function committed(path: string): Committed | null {
  const root = checkoutAround(path);
  if (root === null || path.includes("\n")) return null;
  const dotGit = join(root, ".git");
  const link = stat(dotGit)?.isFile() && /^gitdir: (.+)$/m.exec(readFileSync(dotGit, "utf8"))?.[1];
  const has = (name: string): boolean => existsSync(resolve(root, link || ".git", name));
  const hasIndex = has("index");
  if (!has("HEAD") || (hasIndex && !has("info/sparse-checkout"))) return null;
  const asked = `HEAD:${relative(root, path)}\n`;
  const answer = git(root, ["cat-file", "--batch", "--follow-symlinks"], asked);
  const end = answer.indexOf("\n");
  const [, id, type] = /^([\da-f]+) (blob|tree) \d+$/.exec(answer.toString("utf8", 0, end)) ?? [];
  return id && type ? { root, hasIndex, id, type, content: answer.subarray(end + 1, -1) } : null;
}

/** The files at or under a path that the user has removed, as opposed to left out. */
function deleted({ root, hasIndex }: Committed, path: string): string[] {
  if (!hasIndex) return [];
  const asked = ["diff-index", "-z", "--name-only", "--diff-filter=D", "HEAD"];
  const names = git(root, ["--literal-pathspecs", ...asked, "--", relative(root, path) || "."]);
  return String(names)
    .split("\0")
    .flatMap((name) => (name ? join(root, name) : []));
}

function git(root: string, args: readonly string[], input = ""): Buffer {
  try {
    const env = childEnv(process.env);
    return execFileSync("git", args, { cwd: root, env, input, stdio: "pipe", maxBuffer: 2 ** 28 });
  } catch (error) {
    const message = `${root} is a sparse checkout, and git could not read what it leaves out (${errorMessage(error).trim()}). Put that right, or run \`git sparse-checkout disable\`.`;
    throw new DroverError("git_failed", message);
  }
}
