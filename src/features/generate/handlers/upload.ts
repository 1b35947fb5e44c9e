import { createReadStream } from "node:fs";
import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeDurably } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import { Bucket } from "../../../adapters/storage/s3.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { LINK_FILE, type uploadArchive } from "../machine/contracts.ts";

/** The name holds the run's id, so doing this twice still leaves one object. */
export function uploadHandler(world: World): HandlerOf<typeof uploadArchive> {
  return {
    async perform({ archive, store, name }, context) {
      if (store.kind === "folder") {
        const location = join(store.dir, name);
        const halfWritten = (await readdir(store.dir).catch(() => [])).filter(
          (it) => it.startsWith(`${name}.`) && it.endsWith(".tmp"),
        );
        for (const it of halfWritten) await rm(join(store.dir, it));
        await writeDurably(location, createReadStream(archive.path));
        return { location, expiresAt: null };
      }
      const bucket = new Bucket(store, world, context.signal);
      const key = store.prefix + name;
      // A bucket that keeps versions would keep a second.
      if (!(await bucket.holds(key, archive))) await bucket.put(key, archive);
      const { url, expiresAt } = await bucket.link(key);
      const file = join(world.runDir(context.run), LINK_FILE);
      await writeDurably(file, url);
      await chmod(file, 0o600);
      return { location: `s3://${store.bucket}/${key}`, expiresAt };
    },
  };
}
