import type { World } from "../../effects/files/world.ts";
import { rollBackPerformer, seatPerformer, sweepPerformer } from "../../effects/loop/checkouts.ts";
import { filesPerformer } from "../../effects/loop/files.ts";
import { resultPerformer } from "../../effects/loop/result.ts";
import type { Performer } from "../../kernel/effect.ts";
import {
  readResult,
  rollBack,
  seatNode,
  sweep,
  writeFiles,
} from "../../machines/loop/contracts.ts";

export function loopPerformers(world: World): Record<string, Performer> {
  return {
    [readResult.kind]: resultPerformer(world),
    [seatNode.kind]: seatPerformer(world),
    [rollBack.kind]: rollBackPerformer(world),
    [sweep.kind]: sweepPerformer(world),
    [writeFiles.kind]: filesPerformer(world),
  };
}
