import { rm } from "node:fs/promises";
import { join } from "node:path";
import { readText } from "../../../adapters/files/durable.ts";
import { Receipt, type World } from "../../../adapters/files/world.ts";
import { objectsIn } from "../../../adapters/process/objects.ts";
import type { Checkout } from "../../../adapters/workspace/checkout.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import type { readReply } from "../machine/contracts.ts";
import { takeCheckpoint } from "./checkpoint.ts";
import { isRouting, read } from "./reading.ts";

const STATUS_FILE = "status.json";

export function replyHandler(world: World): HandlerOf<typeof readReply> {
  return {
    async perform(spec, context) {
      const { workspace, node, readOnly } = spec;
      const worktree = await openWorktree(world, workspace, context);
      const status = await takeStatus(
        worktree,
        workspace.dir ?? "",
        new Receipt<string>(world, context),
      );
      const snapshot = await takeCheckpoint(worktree, workspace, context, readOnly ? [] : null);

      const reply = spec.reply ? await world.blobs.get(spec.reply) : "";
      const own = {
        last_stage: node,
        last_response: reply.slice(0, 200),
        [`response.${node}`]: reply,
      };
      const text = status && !objectsIn(reply).some(isRouting) ? `${reply}\n${status}` : reply;
      const { reading, problem } = await read(world.blobs, spec, { text, routes: true, own });
      const message = `The reply cannot be used: ${problem}. End your reply with the JSON object.`;
      return {
        snapshot,
        facts: reading,
        problem: problem ? { code: "output_invalid", message } : null,
      };
    },
  };
}

/**
 * An agent may report in a file, in the workflow's folder or at the top, where most agents start. It
 * is taken away, so that no later step can be read from it.
 */
async function takeStatus(
  { path, git }: Checkout,
  dir: string,
  receipt: Receipt<string>,
): Promise<string | null> {
  for (const file of new Set([STATUS_FILE, join(dir, STATUS_FILE)])) {
    const text = await readText(join(path, file));
    if (text === null || !objectsIn(text).some(isRouting)) continue;
    if (await git.run(["ls-files", "--", file])) continue;
    await receipt.write(text);
    await rm(join(path, file));
  }
  return receipt.read();
}
