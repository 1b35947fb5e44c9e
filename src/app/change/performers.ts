import { commitPerformer } from "../../effects/change/commit.ts";
import { folderPerformer } from "../../effects/change/folder.ts";
import { surveyPerformer } from "../../effects/change/survey.ts";
import type { World } from "../../effects/files/world.ts";
import { closeOffered, mergeOffered } from "../../effects/forge/change/merge.ts";
import { pollOnce } from "../../effects/forge/change/poll.ts";
import { publishOffer } from "../../effects/forge/change/publish.ts";
import { postReplies } from "../../effects/forge/change/reply.ts";
import { restackChange } from "../../effects/forge/change/restack.ts";
import { RateLimited } from "../../effects/forge/http.ts";
import type { EffectContext, EffectKind, Performer } from "../../kernel/effect.ts";
import { explain } from "../../kernel/errors.ts";
import { pollPull, replyToComments, writeFolder } from "../../machines/change/contracts.ts";
import { survey } from "../../machines/change/survey.ts";
import {
  closePull,
  commitChange,
  type Limited,
  mergeChange,
  publish,
  restack,
} from "../../steps/ship.ts";

export function changePerformers(world: World): Record<string, Performer> {
  /** A long rate limit is handed to the machine, which waits on a timer and owes the work again. */
  function onForge<Spec, Result>(
    { kind }: EffectKind<Spec, Result>,
    work: (world: World, spec: Spec, context: EffectContext) => Promise<Result>,
  ): Record<string, Performer<Spec, Result | Limited>> {
    const limited = (error: unknown): Limited => {
      if (!(error instanceof RateLimited)) throw error;
      return { limitedUntilMs: error.untilMs, reason: explain(error) };
    };
    return { [kind]: { perform: (spec, context) => work(world, spec, context).catch(limited) } };
  }

  return {
    [survey.kind]: surveyPerformer(world),
    [commitChange.kind]: commitPerformer(world),
    [writeFolder.kind]: folderPerformer(world),
    ...onForge(publish, publishOffer),
    ...onForge(pollPull, pollOnce),
    ...onForge(replyToComments, postReplies),
    ...onForge(restack, restackChange),
    ...onForge(mergeChange, mergeOffered),
    ...onForge(closePull, closeOffered),
  };
}
