import type { App } from "../../app/app.ts";
import { outsideRun } from "../../app/shipping.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { DroverError, explain } from "../../kernel/errors.ts";
import type { Command } from "../../kernel/machine.ts";
import { count, some } from "../../kernel/text.ts";
import { pollOnce } from "./handlers/ship/poll.ts";
import type { Poll } from "./machine/contracts.ts";
import { shipIn, shipState } from "./record.ts";

/** A pull request that has lain this long is taken to be forgotten. `change continue` still looks. */
const WATCHED_MS = 14 * 86_400_000;

export interface News {
  readonly id: string;
  readonly what: string;
  readonly command: Command;
}

function isWatched({ kind, summary, ownerPid, updatedAt }: RunListing): boolean {
  const ship = shipIn(summary, kind);
  const rests = summary.status === "succeeded" || summary.reason?.code === "review_timeout";
  return (
    Boolean(ship.pr) &&
    !ship.merged &&
    rests &&
    ownerPid === null &&
    Date.now() - updatedAt < WATCHED_MS
  );
}

/** Looks at each open pull request, and writes nothing unless there is something to act on. */
export async function* newsOnPulls(
  app: App,
  isBusy: (id: string) => boolean,
  signal: AbortSignal,
): AsyncIterable<News> {
  const problems = new Set<string>();
  for (const { id, summary } of (await app.engine.list({})).filter(isWatched)) {
    if (signal.aborted || isBusy(id)) continue;
    try {
      const { params, delivery } = shipState(await app.engine.view(id));
      const { forge, pull, pushed, answered, awaits, ci } = delivery;
      if (!pull || !pushed) continue;
      const spec = {
        repo: params.site.repo,
        forge,
        number: pull.number,
        commit: pushed,
        awaits,
        answered,
        bots: params.watching.bots,
      };
      const what = newsIn(
        await pollOnce(app.world, spec, { ...outsideRun(app, id), signal }),
        ci === "failed",
      );
      const command =
        summary.status === "succeeded"
          ? { type: "revisit", watching: params.watching }
          : { type: "resume" };
      if (what) yield { id, what, command };
    } catch (error) {
      if (!signal.aborted) problems.add(explain(error).message);
    }
  }
  if (problems.size > 0) throw new DroverError("forge_trouble", [...problems].join("\n"));
}

function newsIn({ state, batch, failure }: Poll, failureIsKnown: boolean): string | null {
  if (state === "merged") return "was merged on its forge";
  if (state === "moved") return "has new commits on its branch";
  if (batch) return `has ${count(batch.ids.length, "new comment")}`;
  return failure && !failureIsKnown ? `has failed ${some(failure.names)}` : null;
}
