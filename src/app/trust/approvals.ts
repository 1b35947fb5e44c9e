import { existsSync, readFileSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { writeDurably } from "../../adapters/files/durable.ts";
import { hashOf } from "../../adapters/files/store.ts";
import { checkoutAround, entriesIn } from "../../adapters/files/user-files.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import { InputError } from "../../kernel/errors.ts";
import { isRecord } from "../../kernel/record.ts";
import { type Operations, remedy } from "../../kernel/remedy.ts";
import { shortSha, some } from "../../kernel/text.ts";
import { Home } from "../home.ts";

/** What one file of a repository asks for that would widen what Drover runs or exposes. */
export interface Request {
  readonly file: string;
  /** If it was read from a commit, and not from the checkout. */
  readonly commit?: string;
  /** Each value by its key. It is never empty. */
  readonly settings: Readonly<Record<string, unknown>>;
}

/** Values are kept as hashes, since one may be a secret. */
interface Approval {
  readonly file: string;
  /** Its path in its checkout. The approval holds for that path in every worktree. */
  readonly name: string;
  readonly hashes: Readonly<Record<string, string>>;
}

export const sourceOf = ({ file, commit }: Request): string =>
  commit ? `${file} in commit ${shortSha(commit)}` : file;

/** What to approve, so that the same requests are found. */
type Where = Operations["trust"];

export class Untrusted extends InputError {
  readonly requests: readonly Request[];

  constructor(requests: readonly Request[], where: Where) {
    const lines = requests.map(
      (it) =>
        `${sourceOf(it)} would widen what Drover may run or expose, and you have not approved it as it stands: ${some(Object.keys(it.settings), 12)}.`,
    );
    const next = `${requests.some((it) => it.commit) ? "The agent was not started" : "Nothing was run"}.`;
    super("untrusted", [...lines, next].join("\n"), {
      remedies: [
        remedy("See the values", "trust", { ...where, show: true }),
        remedy("Approve them", "trust", where),
      ],
    });
    this.requests = requests;
  }
}

/** The checkout that a file is in, or that a link leads into. */
export function checkoutHolding(file: string): string | null {
  return (
    checkoutAround(dirname(file)) ?? (existsSync(file) ? checkoutAround(realpathSync(file)) : null)
  );
}

/** None if nothing is asked for, or if the file is in no repository and so is the user's own. */
export function requestOf(file: string, settings: readonly [string, unknown][]): Request[] {
  const asks = settings.length > 0 && checkoutHolding(file) !== null;
  return asks ? [{ file, settings: Object.fromEntries(settings) }] : [];
}

/** A path's keys as one. A name with a dot in it is quoted, so that no two paths read the same. */
export function keyOf(path: readonly string[]): string {
  return path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join(".");
}

export async function requireTrust(
  env: NodeJS.ProcessEnv,
  requests: readonly Request[],
  where: Where,
): Promise<void> {
  const open: Request[] = [];
  for (const request of requests) if (!(await isApproved(env, request))) open.push(request);
  if (open.length > 0) throw new Untrusted(open, where);
}

/** With `except`, the settings at and under that key are not compared. */
export async function isApproved(
  env: NodeJS.ProcessEnv,
  request: Request,
  except?: string,
): Promise<boolean> {
  const compared = (hashes: Approval["hashes"]): string =>
    Object.entries(hashes)
      .filter(([key]) => except === undefined || !`${key}.`.startsWith(`${except}.`))
      .map((entry) => JSON.stringify(entry))
      .sort()
      .join();
  const { name, hashes } = approvalOf(request);
  const wanted = compared(hashes);
  if (wanted === "") return true;
  const stored = approvalsIn(await folderOf(env, checkoutHolding(request.file) ?? "/"));
  return stored.some((it) => it.name === name && compared(it.hashes) === wanted);
}

/** It replaces the file's last approval. What a commit holds is kept beside what the checkout does. */
export async function approve(env: NodeJS.ProcessEnv, request: Request): Promise<void> {
  const folder = await folderOf(env, checkoutHolding(request.file) ?? "/");
  const name = nameOf(request.file, request.commit !== undefined);
  await writeDurably(join(folder, name), JSON.stringify(approvalOf(request)));
}

/** Withdraws the approvals of the repository at `root`, or of some of its files. Gives their paths. */
export async function revoke(
  env: NodeJS.ProcessEnv,
  root: string,
  files?: readonly string[],
): Promise<string[]> {
  const folder = await folderOf(env, root);
  const names = files?.map(nameInCheckout);
  const gone = approvalsIn(folder).filter(({ name }) => names?.includes(name) ?? true);
  const paths = [...new Set(gone.map(({ file }) => file))];
  for (const name of paths.flatMap((file) => [nameOf(file, false), nameOf(file, true)]))
    await rm(join(folder, name), { force: true });
  return paths;
}

/** The files of the repository at `root` that were approved, whether or not they have changed since. */
export async function approvedFiles(env: NodeJS.ProcessEnv, root: string): Promise<string[]> {
  return [...new Set(approvalsIn(await folderOf(env, root)).map(({ file }) => file))];
}

const nameOf = (file: string, isCommitted: boolean): string =>
  `${hashOf(file).slice(0, 16)}${isCommitted ? "-committed" : ""}.json`;

const nameInCheckout = (file: string): string => relative(checkoutHolding(file) ?? "/", file);

async function folderOf(env: NodeJS.ProcessEnv, root: string): Promise<string> {
  const gitDir = (await findRepository(root, env))?.gitDir ?? root;
  return join(new Home(env).dir, "repositories", "trust", hashOf(gitDir).slice(0, 16));
}

function approvalOf({ file, settings }: Request): Approval {
  const hashes = Object.entries(settings).map(([key, it]) => [key, hashOf(JSON.stringify(it))]);
  return { file, name: nameInCheckout(file), hashes: Object.fromEntries(hashes) };
}

/** One that is damaged approves nothing, and approving again replaces it. */
function approvalsIn(folder: string): Approval[] {
  return entriesIn(folder)
    .filter(({ name }) => name.endsWith(".json"))
    .flatMap((entry) => {
      try {
        const stored = JSON.parse(readFileSync(join(folder, entry.name), "utf8")) as Approval;
        return typeof stored.file === "string" && isRecord(stored.hashes) ? [stored] : [];
      } catch {
        return [];
      }
    });
}
