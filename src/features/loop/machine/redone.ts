import { archive, changeGap, writeLedger } from "./acts.ts";
import type { LedgerWrite } from "./contracts.ts";
import type { Gap, Slice } from "./edges.ts";
import type { LoopDraft } from "./events.ts";

// Work can be done under another assignment than its own: as a later slice, or on a directive.

const words = ({ item }: Slice): string =>
  item.toLowerCase().replace(/\s+/g, " ").replace(/\.$/, "");

const scope = ({ paths, verify }: Slice): string => JSON.stringify([verify, paths.toSorted()]);

/** Takes off the ledger what a round that is about to close has done. In doubt, it stays. */
export function dropRedone(draft: LoopDraft, done: Slice, write: LedgerWrite): void {
  const { ledger, params } = draft.state;
  const isSame = (it: Slice): boolean => words(it) === words(done) && it.verify === done.verify;
  // A command that other work passes too says nothing of this gap.
  const usual = [ledger.lastVerify, ...params.checks.map(({ command }) => command)];
  const isRetried = (it: Gap): boolean =>
    it.tried && scope(it) === scope(done) && !usual.includes(done.verify);
  for (const gap of ledger.gaps) {
    const isNew = write.gaps.some(({ item }) => item === gap.item);
    if (isNew || gap.blockedOn !== null || !(isSame(gap) || isRetried(gap))) continue;
    archive(draft, "gaps", `- Done in round ${ledger.round}, ${gap.id}: ${gap.item}`);
    changeGap(draft, gap.id, null);
  }
  if (ledger.slice && isSame(ledger.slice)) writeLedger(draft, { slice: null });
}
