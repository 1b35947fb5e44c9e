import type { Finding } from "../../../steps/finding.ts";
import type { Secrets } from "../../files/secrets.ts";

const MAX_CHARS = 120;

/** How much of what two long texts share is shown before their first difference. */
const LEAD_CHARS = 40;

/** Spaces are kept, as one may be the whole difference. A secret goes first, as half of one is not known. */
export function excerpts(
  before: string | undefined,
  after: string | undefined,
  secrets: Secrets,
): Pick<Finding, "before" | "after"> {
  const [was = [], now = []] = [before, after].map((it) => [...secrets.redact(it ?? "")]);
  const differs = before && after ? was.findIndex((char, at) => char !== now[at]) : 0;
  const at = differs < 0 ? was.length : differs;
  const start =
    at > MAX_CHARS - LEAD_CHARS && Math.max(was.length, now.length) > MAX_CHARS
      ? at - LEAD_CHARS
      : 0;
  const cut = (chars: string[]): string =>
    `${start > 0 ? "…" : ""}${chars.slice(start, start + MAX_CHARS).join("")}${chars.length > start + MAX_CHARS ? "…" : ""}`;
  return { ...(before && { before: cut(was) }), ...(after && { after: cut(now) }) };
}
