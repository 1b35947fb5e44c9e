import { join } from "node:path";
import { LOADED } from "../../adapters/agents/settings-files.ts";
import { decodeOutput } from "../../adapters/files/text.ts";
import { entriesIn, isFile, readUserFile } from "../../adapters/files/user-files.ts";
import { checkoutOf, Git, runRef } from "../../adapters/git/git.ts";
import { isRecord } from "../../kernel/record.ts";
import { shortSha } from "../../kernel/text.ts";
import type { Agent, AgentSpec } from "../../steps/agent.ts";
import { keyOf, type Request, requestOf, requireTrust } from "./approvals.ts";
import { ignoredAmong } from "./reads.ts";

// An agent program asks before it obeys a folder's hooks, servers and endpoints, but not when it
// runs unattended. So Drover asks in its place.

const ALL = Object.values(LOADED).flat();

const FREE = /^("\$schema"|model|attribution|includeCoAuthoredBy|permissions\.(deny|ask))$/;

const isAmong = (names: readonly string[], path: string): boolean =>
  names.some((name) => `${path}/`.startsWith(`${name}/`));

export const isAgentFile = (path: string): boolean => isAmong(ALL, path);

const topOf = (path: string): string => path.replace(/\/.*/s, "");

const namesOf = (agent: Agent | null | undefined): readonly string[] =>
  agent ? [...(LOADED[agent.driver] ?? []), ...namesOf(agent.terms?.failover)] : [];

export async function requireAgentTrust(
  env: NodeJS.ProcessEnv,
  root: string,
  agents: readonly Agent[],
): Promise<void> {
  const names = [...new Set(agents.flatMap(namesOf))];
  await requireTrust(env, await agentRequests(env, root, names), { repo: root });
}

/** A run's worktree is not the user's checkout: its base is fetched, or is somebody's branch. */
export async function requireBaseTrust(
  env: NodeJS.ProcessEnv,
  run: string,
  { agent, workspace: { repo, base } }: AgentSpec,
): Promise<void> {
  const names = LOADED[agent.driver];
  if (!names) return;
  const root = checkoutOf(repo);
  // A generated project and a sub-workflow have no such ref. They start from what was approved.
  const commit = base.dirty ?? (await Git.at(root, env).commitOf(runRef(run, "base")));
  if (!commit) return;
  const where = { repo: root, commit: shortSha(commit) };
  await requireTrust(env, await committedRequests(env, root, commit, names), where);
}

export async function committedRequests(
  env: NodeJS.ProcessEnv,
  root: string,
  commit: string,
  names: readonly string[] = ALL,
): Promise<Request[]> {
  const git = Git.at(root, env);
  const listing = ["ls-tree", "-r", "--name-only", "-z", commit, "--", ...names.map(topOf)];
  const listed = await git.list(listing);
  const found = listed.filter((path) => isAmong(names, path));
  // A folder on the way to one of the names may be a link, behind which nothing is listed.
  const possible = names.filter((name) => listed.some((path) => topOf(path) === topOf(name)));
  const requests: Request[] = [];
  for (const name of new Set([...found, ...possible])) {
    const asked = ["cat-file", "--batch=%(objecttype)", "--follow-symlinks"];
    const [, text] = /^blob\n(.*)$/s.exec(await git.run(asked, `${commit}:${name}\n`)) ?? [];
    const settings = settingsIn(decodeOutput(Buffer.from(text ?? "")));
    requests.push(...requestOf(join(root, name), settings).map((it) => ({ ...it, commit })));
  }
  return requests;
}

export async function agentRequests(
  env: NodeJS.ProcessEnv,
  root: string,
  names: readonly string[] = ALL,
): Promise<Request[]> {
  const filesAt = (name: string): string[] =>
    isFile(join(root, name))
      ? [name]
      : entriesIn(join(root, name)).flatMap((it) => filesAt(`${name}/${it.name}`));
  const found = names.flatMap(filesAt);
  // An ignored file is the user's own, and is in no worktree.
  const ignored = found.length > 0 ? await ignoredAmong(Git.at(root, env), found) : null;
  return found
    .filter((name) => !ignored?.has(name))
    .map((name) => join(root, name))
    .flatMap((file) =>
      requestOf(file, settingsIn(decodeOutput(readUserFile(file) ?? Buffer.alloc(0)))),
    );
}

/** What is not a JSON object is approved as one text. */
function settingsIn(text: string): [string, unknown][] {
  let tree: unknown;
  try {
    tree = JSON.parse(text);
  } catch {
    tree = null;
  }
  if (!isRecord(tree)) return text.trim() ? [["text", text]] : [];
  return Object.entries(tree)
    .flatMap(([key, value]): [string, unknown][] =>
      isRecord(value) && !FREE.test(key)
        ? Object.entries(value).map(([inner, it]) => [keyOf([key, inner]), it])
        : [[keyOf([key]), value]],
    )
    .filter(([key]) => !FREE.test(key));
}
