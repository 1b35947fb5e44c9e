import { field, fields } from "../../../cli/render/fields.ts";
import { type Style, safe } from "../../../cli/render/style.ts";
import { joined } from "../../../cli/render/words.ts";
import { lastPart, shortSha } from "../../../kernel/text.ts";
import type { GoalFacts, PlannedFacts } from "../machine/outline.ts";

/** How many changes lie before each on its longest path. */
function depths(changes: readonly PlannedFacts[]): Map<string, number> {
  const found = new Map<string, number>();
  for (const { key, after } of changes)
    found.set(key, Math.max(-1, ...after.map((it) => found.get(it) ?? 0)) + 1);
  return found;
}

/** Each request in full, and then the graph, with a row for the changes that could run at the same time. */
export function planLines(style: Style, { changes, note }: GoalFacts): string[] {
  const depth = depths(changes);
  const rows = [...new Set(depth.values())].sort((a, b) => a - b);
  const graph = rows.flatMap((row) => {
    const keys = changes.filter(({ key }) => depth.get(key) === row);
    const drawn = keys.map(({ key, after }) => (row > 0 ? `${after.join(" + ")} → ${key}` : key));
    return fields(style, row > 0 ? "then" : "first", row > 0 ? drawn : [drawn.join(", ")]);
  });
  const requests = changes.flatMap(({ key, repo, after, request, title }) => [
    "",
    `  ${style.bold(safe(key))}  ${style.dim(safe(joined([lastPart(repo), after.length > 0 && `after ${after.join(", ")}`])))}`,
    ...style.hanging("    ", request ?? title),
  ]);
  return [...requests, "", ...graph, ...(note ? ["", ...field(style, "note", note)] : [])];
}

/** An accepted plan's changes, a line each. */
export function changeLines(style: Style, { changes }: GoalFacts): string[] {
  return changes.flatMap(({ id, title, repo, state }) =>
    style.hanging(
      `  ${style.dim((state === "new" ? "queued" : (state ?? "")).padEnd(9))} `,
      `${id}  ${title} (${lastPart(repo)})`,
    ),
  );
}

export function proofWords({
  repo,
  verdict,
  checks,
  commit,
  findings,
}: GoalFacts["proofs"][number]): string {
  const ran = checks.map((it) => `\`${it}\``).join(", ");
  const result = {
    proven: `${ran} passed`,
    held: `${ran || "no check"} passed, and there are findings to read in its changes`,
    unchecked: "no check covers it",
    failed: findings[0]?.message ?? "its check failed",
  }[verdict];
  return `${lastPart(repo)} at ${shortSha(commit)}: ${result}`;
}

export function checkLines(
  style: Style,
  { proofs, missing, remarks, outdated }: GoalFacts,
): string[] {
  return [
    ...fields(style, "together", proofs.map(proofWords)),
    ...fields(style, "missing", missing ?? []),
    ...fields(style, "remarks", remarks),
    ...(outdated ? field(style, "outdated", outdatedWords(outdated)) : []),
  ];
}

export const outdatedWords = (ids: readonly string[]): string =>
  `${ids.join(", ")} ${ids.length > 1 ? "have" : "has"} changed since this check.`;
