import type { World } from "../../adapters/files/world.ts";
import { RateLimited } from "../../adapters/forges/http.ts";
import { isOutage } from "../../adapters/forges/outage.ts";
import type { App } from "../../app/app.ts";
import type { EffectContext, EffectKind, Handler } from "../../kernel/effect.ts";
import { explain } from "../../kernel/errors.ts";
import {
  closePull,
  commitChange,
  followMergeQueue,
  type Limited,
  leaveMergeQueue,
  mergeChange,
  publish,
  restack,
  type Unreached,
} from "../../steps/ship.ts";
import { attemptHandlers } from "./attempts/handlers.ts";
import { commitHandler } from "./handlers/commit.ts";
import { folderHandler } from "./handlers/folder.ts";
import { prepareHandler } from "./handlers/prepare.ts";
import { closeOffered, mergeOffered } from "./handlers/ship/merge.ts";
import { followQueue, leaveQueue } from "./handlers/ship/merge-queue.ts";
import { pollOnce } from "./handlers/ship/poll.ts";
import { publishOffer } from "./handlers/ship/publish.ts";
import { postReplies } from "./handlers/ship/reply.ts";
import { restackChange } from "./handlers/ship/restack.ts";
import { surveyHandler } from "./handlers/survey.ts";
import { pollPull, prepareAgents, replyToComments, writeFolder } from "./machine/contracts.ts";
import { survey } from "./machine/survey.ts";

function putOff(error: unknown): Limited | Unreached {
  if (error instanceof RateLimited)
    return { limitedUntilMs: error.untilMs, reason: explain(error) };
  if (isOutage(error)) return { unreached: explain(error) };
  throw error;
}

export function changeHandlers(app: App): Record<string, Handler> {
  const { world } = app;
  /** A long rate limit or an outage is handed to the machine, which waits and owes the work again. */
  function onForge<Spec, Result>(
    { kind }: EffectKind<Spec, Result>,
    work: (world: World, spec: Spec, context: EffectContext) => Promise<Result>,
  ): Record<string, Handler<Spec, Result | Limited | Unreached>> {
    return { [kind]: { perform: (spec, context) => work(world, spec, context).catch(putOff) } };
  }

  return {
    ...attemptHandlers(world),
    [survey.kind]: surveyHandler(world),
    [commitChange.kind]: commitHandler(world),
    [prepareAgents.kind]: prepareHandler(app),
    [writeFolder.kind]: folderHandler(world),
    ...onForge(publish, publishOffer),
    ...onForge(pollPull, pollOnce),
    ...onForge(replyToComments, postReplies),
    ...onForge(restack, restackChange),
    ...onForge(mergeChange, mergeOffered),
    ...onForge(followMergeQueue, followQueue),
    ...onForge(leaveMergeQueue, leaveQueue),
    ...onForge(closePull, closeOffered),
  };
}
