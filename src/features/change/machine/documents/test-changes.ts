import { isRecord } from "../../../../kernel/record.ts";
import { clip } from "../../../../kernel/text.ts";
import type { Judgement } from "../../../../steps/finding.ts";

const MAX_QUOTE_CHARS = 200;

/** What a reviewer says of one numbered finding, before Drover has looked for its quote. */
export interface Claim {
  readonly finding: number;
  readonly requested: boolean;
  readonly quote: string;
}

/** The list is optional, so an entry that cannot be read is passed over and fails no review. */
export function readClaims(list: unknown): Claim[] {
  return (Array.isArray(list) ? list : []).filter(isRecord).flatMap((entry) => {
    const { finding, requested, quote } = entry;
    if (typeof requested !== "boolean") return [];
    const words = typeof quote === "string" ? quote.trim().replace(/^["“](.*)["”]$/s, "$1") : "";
    return [{ finding: Number(finding), requested, quote: words.trim() }];
  });
}

/** Case, line breaks and the shape of quotation marks do not make other words. */
const plain = (text: string): string =>
  text.normalize().toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ");

/** `asked` holds the request, and all that the same person has said since. */
export function checkClaim(
  { requested, quote: whole }: Claim,
  asked: readonly string[],
): Judgement {
  const quote = clip(whole, MAX_QUOTE_CHARS) || null;
  const quoteFound = quote !== null && asked.some((text) => plain(text).includes(plain(whole)));
  const says = `The reviewer says that this was ${requested ? "" : "not "}asked for`;
  const unquoted = requested ? ", but gives no quote." : ".";
  const quoted = `${quoteFound ? "" : ", but its quote was never said"}: "${quote}"`;
  return { requested, quote, quoteFound, message: says + (quote ? quoted : unquoted) };
}
