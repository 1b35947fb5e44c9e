import { isRecord } from "../../../kernel/record.ts";
import { some } from "../../../kernel/text.ts";

export const BREAKDOWN_FILE = "breakdown.json";

const MAX_CHANGES = 200;
const MAX_REQUEST_CHARS = 20_000;

const FIELDS = ["key", "request", "after", "repo"];
const KEY = /^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.-]{0,39}$/u;

/** One change of a plan, as an agent or a person writes it. */
export interface Proposed {
  readonly key: string;
  readonly request: string;
  readonly after: readonly string[];
  readonly repo?: string | undefined;
}

/** Gives the changes, each after those that it follows. Or else it says what is wrong. */
export function readBreakdown(document: unknown): Proposed[] | string {
  const listed = isRecord(document) ? document.changes : null;
  if (!Array.isArray(listed)) return 'It must be an object with a list "changes".';
  if (listed.length === 0) return "It lists no change.";
  if (listed.length > MAX_CHANGES)
    return `It lists ${listed.length} changes, and a plan can have ${MAX_CHANGES}.`;
  const changes = new Map<string, Proposed>();
  for (const [index, item] of listed.entries()) {
    const change = readChange(item);
    if (typeof change === "string") return `Change number ${index + 1} ${change}.`;
    if (changes.has(change.key)) return `Two changes have the key "${change.key}".`;
    changes.set(change.key, change);
  }
  for (const { key, after } of changes.values()) {
    const unknown = after.find((it) => !changes.has(it));
    if (unknown !== undefined)
      return `"${key}" is after "${unknown}", which is no change's key. The keys are ${some([...changes.keys()], 20)}.`;
  }
  return inOrder(changes);
}

/** YAML reads a key such as 1 as a number. */
const asKey = (value: unknown): string | null =>
  typeof value === "string" || typeof value === "number" ? String(value).trim().normalize() : null;

function readChange(item: unknown): Proposed | string {
  if (!isRecord(item)) return "is not an object with a key and a request";
  // A misspelt "after" would lose a dependency without a word.
  const stray = Object.keys(item).find((name) => !FIELDS.includes(name));
  if (stray !== undefined) return `has "${stray}". Its fields can be ${FIELDS.join(", ")}`;
  const { request, repo = null } = item;
  const key = asKey(item.key);
  if (key === null || !KEY.test(key))
    return 'needs a "key" of up to 40 letters, digits and dashes, with no spaces';
  if (typeof request !== "string" || request.trim() === "" || request.includes("\0"))
    return `("${key}") needs a "request" in words`;
  if (request.length > MAX_REQUEST_CHARS)
    return `("${key}") has a request of over ${MAX_REQUEST_CHARS} characters`;
  const after = [item.after ?? []].flat().map(asKey);
  if (!after.every((it) => it !== null)) return `("${key}") has an "after" that is no list of keys`;
  if (repo !== null && typeof repo !== "string")
    return `("${key}") has a "repo" that is no repository's name`;
  const where = repo?.trim() && { repo: repo.trim() };
  return { key, request: request.trim(), after: [...new Set(after)], ...where };
}

function inOrder(changes: ReadonlyMap<string, Proposed>): Proposed[] | string {
  const placed = new Set<Proposed>();
  function place(key: string, path: readonly string[]): string | null {
    const change = changes.get(key);
    if (!change || placed.has(change)) return null;
    if (path.includes(key)) {
      const cycle = [...path.slice(path.indexOf(key)), key].join(" after ");
      return `These would wait for each other: ${cycle}. Drop one of those, or make them one change.`;
    }
    for (const earlier of change.after) {
      const problem = place(earlier, [...path, key]);
      if (problem) return problem;
    }
    placed.add(change);
    return null;
  }
  for (const key of changes.keys()) {
    const problem = place(key, []);
    if (problem) return problem;
  }
  return [...placed];
}
