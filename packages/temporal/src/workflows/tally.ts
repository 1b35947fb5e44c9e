import { condition, continueAsNew, setHandler, workflowInfo } from "@temporalio/workflow";
import { readTally, type Tally, writeTally, written } from "../protocol.ts";

/** A small map that every worker shares: the breakers, or what a run or a day has spent. */
export async function tally(carried: Tally): Promise<never> {
  let entries = carried;
  setHandler(readTally, () => entries);
  setHandler(writeTally, (changed) => {
    entries = written(entries, changed);
  });
  await condition(() => workflowInfo().continueAsNewSuggested);
  return continueAsNew<typeof tally>(entries);
}
