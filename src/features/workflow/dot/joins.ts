import { LIMITS } from "./diagnostics.ts";
import { distances, type Node } from "./graph.ts";

/** For each fork, the nearest node that all its branches reach without coming round through it. */
export function findJoins(nodes: ReadonlyMap<string, Node>): Map<string, string | null> {
  const joins = new Map<string, string | null>();
  const after = (id: string): string[] => nodes.get(id)?.edges.map(({ to }) => to) ?? [];
  const isJoin = (id: string): boolean => nodes.get(id)?.kind === "join";

  function joinOf(fork: string, depth: number): string | null {
    if (joins.has(fork) || depth > LIMITS.depth) return joins.get(fork) ?? null;
    // Forks can lead to one another, and one that is being worked out has no join yet.
    joins.set(fork, null);
    const next = (id: string): string[] => (id === fork ? [] : after(id));
    const heads = [...new Set(after(fork))];
    const reaches = heads.map((head) => distances([head], next));
    const common = [...(reaches[0]?.keys() ?? [])]
      .filter((id) => id !== fork && (heads.length > 1 || id !== heads[0]))
      .map((id) => ({
        id,
        far: Math.max(...reaches.map((it) => it.get(id) ?? Number.POSITIVE_INFINITY)),
      }))
      .filter(({ far }) => Number.isFinite(far))
      .sort((a, b) => a.far - b.far)
      .map(({ id }) => id);

    // Branches that share a way out on failure meet there too, so a join node is preferred. One
    // that closes another fork is that fork's.
    const ours = distances(heads, (id) => {
      if (id === fork || isJoin(id)) return [];
      if (!nodes.get(id)?.fork) return after(id);
      const inner = joinOf(id, depth + 1);
      return inner === null ? [] : isJoin(inner) ? after(inner) : [inner];
    });
    const join = common.find((id) => isJoin(id) && ours.has(id)) ?? common[0] ?? null;
    joins.set(fork, join);
    return join;
  }

  for (const { id, fork } of nodes.values()) if (fork) joinOf(id, 0);
  return joins;
}
