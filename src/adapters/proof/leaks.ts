import { createReadStream, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { StringDecoder } from "node:string_decoder";
import type { Credential, Secrets } from "../files/secrets.ts";
import { hashOf } from "../files/store.ts";
import { isSecret } from "../git/capture.ts";
import type { Git } from "../git/git.ts";
import { readObjects } from "../git/objects.ts";
import { kindOf } from "./findings/kinds.ts";

// Commits and files are read as git stores them, so no size, attribute or diff driver hides one.

const WINDOW_CHARS = 4 * 1024 * 1024;

/** Longer than any credential, so that each is whole in the window where it counts. */
const MARGIN_CHARS = 16 * 1024;

const LFS_POINTER = /^version https:\/\/git-lfs\.\S+\n(?:ext-.*\n)*oid sha256:(\w{64})\n/;

/** What looks like a credential in a commit. It never holds the value. */
export interface Leak {
  /** The same for the same value, wherever that is. */
  readonly id: string;
  readonly kind: string;
  readonly commit: string;
  /** Null for the commit's own message. */
  readonly file: string | null;
  readonly line: number | null;
  /** The newest commit has this very file. */
  readonly remains: boolean;
}

/** A version of a file, or a commit itself. */
interface Stored {
  readonly object: string;
  readonly file: string | null;
}

type Found = Credential & Pick<Leak, "line">;

/**
 * Every credential in the history of `commit`, oldest first, but for those that the history of
 * `known` has where the two part. `known` holds arguments of `git rev-list`.
 */
export async function findLeaks(
  git: Git,
  secrets: Secrets,
  commit: string,
  known: readonly string[],
): Promise<Leak[]> {
  const range = ["--topo-order", "--reverse", "--boundary", commit, "--not", ...known, "--"];
  const listed = (await git.run(["rev-list", ...range])).split("\n").filter(Boolean);
  const forks = listed.flatMap((it) => (it.startsWith("-") ? it.slice(1) : []));
  const added = await addedBy(
    git,
    listed.filter((it) => !it.startsWith("-")),
  );
  const contents = await credentialsOf(git, secrets, added);
  const hits = added.flatMap(({ object, file, commit: by, isNew }) => {
    const inside = contents.get(object) ?? [];
    const inName = isNew ? secrets.find(file ?? "", false) : [];
    const isEnv = isNew && inside.length === 0 && isSecret(file ?? "");
    const byName = isEnv ? [{ kind: "a file of secrets", value: object }] : inName;
    const all = [...inside, ...byName.map((it) => ({ ...it, line: null }))];
    return all.map((it) => ({ ...it, object, file, commit: by }));
  });
  if (hits.length === 0) return [];

  const old = await valuesIn(git, secrets, forks, hits);
  const latest = new Set((await filesOf(git, commit)).map(({ object }) => object));
  return hits
    .filter(({ value }) => !old.has(value))
    .map(({ value, object, file, ...rest }) => ({
      ...rest,
      id: hashOf(value),
      file: file && secrets.redact(file),
      remains: latest.has(object),
    }));
}

/** Each commit, and then the files that it has and none of its parents does. */
async function addedBy(
  git: Git,
  commits: readonly string[],
): Promise<(Stored & { commit: string; isNew: boolean })[]> {
  const flags = ["--stdin", "--always", "--root", "-r", "-c", "--raw", "--no-renames", "-z"];
  const output = await git.run(["diff-tree", ...flags], commits.map((it) => `${it}\n`).join(""));
  const fields = output.split("\0").values();
  const added = [];
  let commit = "";
  for (const field of fields) {
    if (field.startsWith(":")) {
      const words = field.split(" ");
      const [mode = "", object = "", status = ""] = [words.length / 2 - 1, -2, -1].map((at) =>
        words.at(at),
      );
      const file = fields.next().value ?? "";
      if (/^1[02]0/.test(mode)) added.push({ object, file, commit, isNew: /^A+$/.test(status) });
    } else if (field !== "") {
      commit = field;
      added.push({ object: commit, file: null, commit, isNew: false });
    }
  }
  return added;
}

async function filesOf(git: Git, commit: string): Promise<(Stored & { file: string })[]> {
  const entries = await git.list(["ls-tree", "-r", "-z", "--full-tree", commit]);
  return entries.map((entry) => ({
    object: entry.split(/\s/)[2] ?? "",
    file: entry.slice(entry.indexOf("\t") + 1),
  }));
}

/** What some commits have already: their `.env` files, and the credentials of any file that may hold a hit. */
async function valuesIn(
  git: Git,
  secrets: Secrets,
  commits: readonly string[],
  hits: readonly (Credential & Stored)[],
): Promise<Set<string>> {
  const starts = [...new Set(hits.map(({ value }) => value.trim().split("\n")[0]))].join("\n");
  const files: Stored[] = [];
  for (const commit of commits) {
    const { stdout } = await git.attempt(["grep", "-lzF", "--text", "-f", "-", commit], starts);
    const holding = stdout.split("\0").map((it) => it.slice(commit.length + 1));
    const paths = new Set([...holding, ...hits.map(({ file }) => file)]);
    files.push(
      ...(await filesOf(git, commit)).filter(({ file }) => paths.has(file) || isSecret(file)),
    );
  }
  const found = await credentialsOf(git, secrets, files);
  return new Set([...found.keys(), ...[...found.values()].flat().map(({ value }) => value)]);
}

/** By object. */
async function credentialsOf(
  git: Git,
  secrets: Secrets,
  stored: readonly Stored[],
): Promise<Map<string, Found[]>> {
  const ofSource = stored.filter(({ file }) => file === null || kindOf(file) === "source");
  const source = new Set(ofSource.map(({ object }) => object));
  const found = new Map<string, Found[]>();
  let search: Search | null = null;
  for await (const piece of readObjects(git, [...new Set(stored.map(({ object }) => object))])) {
    search ??= new Search(secrets, source.has(piece.id));
    search.add(piece.bytes);
    if (!piece.isLast) continue;
    const content = search.lfsObject && (await lfsFile(git, search.lfsObject));
    if (content) for await (const bytes of createReadStream(content)) search.add(bytes);
    found.set(piece.id, search.end());
    search = null;
  }
  return found;
}

/** What a push would upload for a pointer. Null if it is not here, since then nothing is. */
async function lfsFile(git: Git, oid: string): Promise<string | null> {
  const common = await git.run(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
  const store = resolve(common, (await git.ask(["config", "lfs.storage"])) ?? "lfs");
  const path = join(store, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
  return existsSync(path) ? path : null;
}

/** Looks through one object, a window at a time. */
class Search {
  readonly #secrets: Secrets;
  readonly #isSource: boolean;
  readonly #decoder = new StringDecoder();
  readonly #found = new Map<string, Found>();
  #text = "";
  /** The text before this is the last window's, and is kept only for what follows it. */
  #from = 0;
  #line = 1;

  constructor(secrets: Secrets, isSource: boolean) {
    this.#secrets = secrets;
    this.#isSource = isSource;
  }

  get lfsObject(): string | undefined {
    return LFS_POINTER.exec(this.#text)?.[1];
  }

  add(bytes: Buffer): void {
    // UTF-16 has a zero between the letters of a key, and other binary files have one beside it.
    this.#text += this.#decoder.write(bytes).replace(/(?:[ -~]\0){8,}/g, withoutZeros);
    if (this.#text.length < WINDOW_CHARS) return;
    this.#look(this.#text.length - MARGIN_CHARS);
    this.#text = this.#text.slice(-2 * MARGIN_CHARS);
    this.#from = MARGIN_CHARS;
  }

  end(): Found[] {
    this.#look(this.#text.length);
    return [...this.#found.values()];
  }

  #look(to: number): void {
    let at = this.#from;
    const countLinesTo = (end: number): void => {
      for (; at < end; at++) if (this.#text.charCodeAt(at) === 10) this.#line++;
    };
    for (const { index, ...credential } of this.#secrets.find(this.#text, this.#isSource)) {
      if (index < this.#from || index >= to || this.#found.has(credential.value)) continue;
      countLinesTo(index);
      this.#found.set(credential.value, { ...credential, line: this.#line });
    }
    countLinesTo(to);
  }
}

const withoutZeros = (text: string): string => text.replaceAll("\0", "");
