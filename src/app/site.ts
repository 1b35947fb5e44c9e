import { createHash, randomInt } from "node:crypto";
import { realpathSync } from "node:fs";
import { posix } from "node:path";
import type { Git } from "../adapters/git/git.ts";
import type { Location } from "../adapters/git/repository.ts";
import { InputError } from "../kernel/errors.ts";
import type { CheckoutSetup, Site } from "../steps/workspace.ts";
import type { Config } from "./config/schema.ts";
import type { Home } from "./home.ts";
import { checkSandbox } from "./toolchain/resolve.ts";

// What every new run that works in a repository needs.

export function newSite(
  home: Home,
  { root, gitDir }: Location,
  run: { id: string; title: string },
): Omit<Site, "furnishing"> {
  const { id, title } = run;
  return {
    repo: { root, gitDir },
    branch: `drover/${slug(title)}-${id}`,
    worktree: home.worktree(id),
    documentsDir: home.documentsDir(id),
  };
}

export async function requireBase(git: Git, ref: string | undefined): Promise<void> {
  if ((await git.commitOf("HEAD")) === null) {
    const message = `${git.cwd} has no commits yet. Make a first one: git add -A && git commit -m "Start".`;
    throw new InputError("no_commits", message);
  }
  if (ref === undefined || (await git.commitOf(ref))) return;
  // A remote's branch may be one that has not been fetched yet.
  for (const remote of (await git.run(["remote"])).split("\n").filter(Boolean)) {
    if (ref.startsWith(`${remote}/`) || (await git.commitOf(`refs/remotes/${remote}/${ref}`)))
      return;
  }
  const message = `The base ${ref} is no branch, tag or commit here. \`git branch --all\` lists the branches.`;
  throw new InputError("unknown_base", message);
}

/** It starts with a letter, so that nothing takes it for a number, and has no look-alikes. */
export function newId(choose: (choices: number) => number = randomInt): string {
  const letters = "abcdefghjkmnpqrstvwxyz";
  const pick = (from: string): string => from.charAt(choose(from.length));
  return pick(letters) + Array.from({ length: 7 }, () => pick(`${letters}23456789`)).join("");
}

/**
 * The journal admits one run for each id, so that is what makes a key unique. Another home gets
 * another id, because a run's processes are found by it and its object is named after it.
 */
export function idFor(home: Home, key: string): string {
  return idFrom(`${realpathSync(home.dir)}\0${key}`);
}

export function idFrom(text: string): string {
  const digest = createHash("sha256").update(text).digest();
  let used = 0;
  return newId((choices) => digest.readUInt16BE(2 * used++) % choices);
}

function slug(text: string): string {
  const plain = text.slice(0, 200).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (plain.match(/[a-z0-9]+/g) ?? []).filter((word) => !/^(a|an|the)$/.test(word));
  return words.slice(0, 4).join("-").slice(0, 32).replace(/-$/, "") || "change";
}

/** A pattern with no folder in it also applies where the command was given, as in a monorepo. */
export function checkoutSetupOf({ dir }: Location, config: Config): Omit<CheckoutSetup, "setup"> {
  const { worktree, proof } = config;
  const patterns = worktree.copy.map((pattern) => pattern.replace(/\/+$/, ""));
  const local = patterns.filter((it) => dir !== "" && !it.includes("/"));
  const copy = [...patterns, ...local.map((pattern) => posix.join(dir, pattern))];
  const setupInputs = proof?.setup_inputs;
  return {
    copy,
    passEnv: worktree.pass_env ?? [],
    sandbox: checkSandbox(config),
    ...(setupInputs && { setupInputs }),
  };
}
