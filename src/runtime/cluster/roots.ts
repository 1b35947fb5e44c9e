import type { Backend, Card } from "./contract.ts";

type Root = Pick<Card, "id" | "createdAt">;

const KEPT = 10_000;

/** Finds the run that a person began, for that run or for any under it. */
export function rootFinder(backend: Backend): (run: string) => Promise<Root> {
  const known = new Map<string, Root>();
  return async function rootOf(run): Promise<Root> {
    const kept = known.get(run);
    if (kept) return kept;
    // A run in this machine's own journal is not there.
    const { root = run, createdAt = Date.now() } = (await backend.posted(run)) ?? {};
    const found = root === run ? { id: run, createdAt } : await rootOf(root);
    if (known.size >= KEPT) known.clear();
    known.set(run, found);
    return found;
  };
}
