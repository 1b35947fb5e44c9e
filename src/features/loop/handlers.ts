import type { World } from "../../adapters/files/world.ts";
import type { Handler } from "../../kernel/effect.ts";
import { rollBackHandler, seatHandler, sweepHandler } from "./handlers/checkouts.ts";
import { filesHandler } from "./handlers/files.ts";
import { resultHandler } from "./handlers/result.ts";
import { readResult, rollBack, seatNode, sweep, writeFiles } from "./machine/contracts.ts";

export function loopHandlers(world: World): Record<string, Handler> {
  return {
    [readResult.kind]: resultHandler(world),
    [seatNode.kind]: seatHandler(world),
    [rollBack.kind]: rollBackHandler(world),
    [sweep.kind]: sweepHandler(world),
    [writeFiles.kind]: filesHandler(world),
  };
}
