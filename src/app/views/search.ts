import type { RunListing } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import type { App } from "../app.ts";
import type { RunBrief } from "../run-view.ts";
import { briefOf } from "./brief.ts";

export interface Search {
  /** Words that must each be in the title, the id, the branch or the repository's path. */
  readonly q?: string | undefined;
  readonly status?: string | undefined;
  readonly kind?: string | undefined;
  readonly repo?: string | undefined;
  readonly limit?: number | undefined;
  /** The id of the last run of the page before. */
  readonly cursor?: string | undefined;
}

const PAGE = 50;

export function searchRuns(
  app: App,
  listings: readonly RunListing[],
  { q = "", status, kind, repo, limit = PAGE, cursor }: Search,
): { runs: RunBrief[]; total: number; next: string | null } {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = ({ id, kind: itsKind, summary }: RunListing): boolean => {
    if (itsKind !== (kind ?? itsKind) || summary.status !== (status ?? summary.status))
      return false;
    if (repo !== undefined && summary.root !== repo) return false;
    if (words.length === 0) return true;
    const text = [id, summary.title, summary.branch, summary.root].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const from = cursor === undefined ? 0 : listings.findIndex(({ id }) => id === cursor) + 1;
  if (cursor !== undefined && from === 0) {
    const message = "That cursor is no place in the list of runs. Give a page's `next`, or none.";
    throw new InputError("bad_cursor", message);
  }
  const rest = listings.slice(from).filter(fits);
  const runs = rest.slice(0, limit).map((listing) => briefOf(app, listing));
  return {
    runs,
    total: listings.slice(0, from).filter(fits).length + rest.length,
    next: rest.length > limit ? (runs.at(-1)?.id ?? null) : null,
  };
}

/** The checkouts that runs were started in, the latest used first. */
export function reposOf(listings: readonly RunListing[]): string[] {
  const roots = listings.flatMap(({ summary }) =>
    typeof summary.root === "string" ? summary.root : [],
  );
  return [...new Set(roots)];
}
