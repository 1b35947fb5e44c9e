import { existsSync } from "node:fs";
import type { RunListing } from "../../kernel/engine.ts";
import { spendOf } from "../../steps/usage.ts";
import type { App } from "../app.ts";
import type { KindFacts, RunBrief } from "../run-view.ts";

export function briefOf(
  { home, kinds }: Pick<App, "home" | "kinds">,
  listing: RunListing,
): RunBrief {
  const { id, kind, summary } = listing;
  const {
    facts = null,
    files,
    members,
  } = kinds.find(({ name }) => name === kind)?.describe(listing, home) ?? {};
  const parts: Record<string, unknown> = {};
  for (const { name, unlisted } of kinds) if (!unlisted) parts[name] = name === kind ? facts : null;
  return {
    id,
    kind,
    title: summary.title,
    status: summary.status,
    reason: summary.reason,
    repo: summary.root ?? null,
    branch: summary.branch ?? null,
    worktree: summary.worktree && existsSync(summary.worktree) ? summary.worktree : null,
    createdAt: new Date(listing.createdAt).toISOString(),
    updatedAt: new Date(listing.updatedAt).toISOString(),
    usage: spendOf(summary),
    ...(parts as Pick<RunBrief, keyof KindFacts>),
    children: members ?? listing.children,
    files: { ...files, log: home.log(id) },
  };
}
