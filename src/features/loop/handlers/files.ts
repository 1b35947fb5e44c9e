import { createHash } from "node:crypto";
import { mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readText, writeDurably } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import { Git, runRef } from "../../../adapters/git/git.ts";
import type { EffectContext, HandlerOf } from "../../../kernel/effect.ts";
import { remedy } from "../../../kernel/remedy.ts";
import type { FileText, writeFiles } from "../machine/contracts.ts";

const hashOf = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 16);

/** The journal holds the edges. These files are copies, and nothing is ever read back from them. */
export function filesHandler(world: World): HandlerOf<typeof writeFiles> {
  const resolve = async (text: FileText): Promise<string> =>
    typeof text === "string" ? text : world.blobs.get(text.blob);
  return {
    async perform({ dir, repo, live, archive, checkpoint, written }, context) {
      // The archive comes first, so that an entry on its way there is never in neither place.
      const sizes = { ...written.sizes };
      for (const file of new Set(archive.map((it) => it.file))) {
        const texts = await Promise.all(
          archive.filter((it) => it.file === file).map((it) => resolve(it.text)),
        );
        sizes[file] = await appendAt(
          join(dir, file),
          sizes[file] ?? 0,
          `${texts.join("\n")}\n`,
          context,
        );
      }
      const hashes: Record<string, string> = {};
      for (const [file, content] of Object.entries(live)) {
        const text = await resolve(content);
        hashes[file] = hashOf(text);
        await replace(join(dir, file), text, written.hashes[file], context);
      }
      for (const file of Object.keys(written.hashes))
        if (!Object.hasOwn(live, file)) await rm(join(dir, file), { force: true });
      if (checkpoint && checkpoint !== written.checkpoint)
        await Git.of(repo, world.env, context.run).run([
          "update-ref",
          runRef(context.run, "audited"),
          checkpoint,
        ]);
      return { hashes, sizes, checkpoint };
    },
  };
}

async function replace(
  path: string,
  text: string,
  lastHash: string | undefined,
  context: EffectContext,
): Promise<void> {
  const found = await readText(path);
  if (found === text) return;
  if (lastHash !== undefined && (found === null || hashOf(found) !== lastHash)) {
    const message = `${path} was changed by something other than Drover, and is written again from the journal. Steering is the way to tell a loop something.`;
    const remedies = [remedy("Steer it", "steer_run", { id: context.run })];
    await context.note({ code: "edge_tampered", message, remedies });
    await rm(path, { force: true, recursive: true });
  }
  await writeDurably(path, text);
}

/** Whatever lies beyond `size` is from a try that the journal never heard of, and is cut off. */
async function appendAt(
  path: string,
  size: number,
  text: string,
  context: EffectContext,
): Promise<number> {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, "a");
  try {
    const found = (await file.stat()).size;
    if (found < size) {
      const message = `${path} was cut short by something other than Drover. The journal still has every entry.`;
      await context.note({ code: "edge_tampered", message });
    }
    const kept = Math.min(found, size);
    await file.truncate(kept);
    await file.appendFile(text);
    await file.sync();
    return kept + Buffer.byteLength(text);
  } finally {
    await file.close();
  }
}
