import { jsonObject } from "../../../../kernel/markdown.ts";
import { isRecord } from "../../../../kernel/record.ts";
import { some } from "../../../../kernel/text.ts";

/** How each reply opens. A `note` asks for nothing, and gets none. */
export const OPENINGS = { fix: "Fixed", defer: "Deferred", skip: "Skipped", note: null } as const;

export interface Decision {
  readonly id: string;
  readonly action: keyof typeof OPENINGS;
  readonly reply: string;
}

const ACTIONS = Object.keys(OPENINGS) as Decision["action"][];

/** One decision for each of `ids`, in their order, or else what is wrong. */
export function readTriage(source: string, ids: readonly string[]): Decision[] | string {
  const json = jsonObject(source);
  if (typeof json === "string") return json;
  if (!Array.isArray(json.comments)) return 'its "comments" is not a list';
  const given = json.comments.filter(isRecord);
  const missing = ids.filter((id) => !given.some((it) => it.id === id));
  if (missing.length > 0) return `it decides nothing about ${some(missing)}`;
  const decisions: Decision[] = [];
  for (const id of ids) {
    const entry = given.findLast((it) => it.id === id);
    const action = ACTIONS.find((it) => it === String(entry?.action).trim().toLowerCase());
    const reply = typeof entry?.reply === "string" ? entry.reply.trim() : "";
    if (!action) return `the "action" for ${id} is not one of ${ACTIONS.join(", ")}`;
    if (action !== "note" && !reply) return `${id} has no "reply"`;
    decisions.push({ id, action, reply });
  }
  return decisions;
}
