import { createHash } from "node:crypto";
import { join } from "node:path";
import { writeDurably } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import type { packProject } from "../machine/contracts.ts";
import { Project } from "./project.ts";

/**
 * A zip's times are local, so this is the same in every zone. Nothing is compressed, because
 * zlib's output varies with its version and the processor.
 */
const FIXED = { mtime: new Date(2000, 0, 1, 12), forceDosTimestamp: true, compress: false };

/** Packs the commit that passed. Build output was never in it, so there is nothing to filter. */
export function packHandler(world: World): HandlerOf<typeof packProject> {
  return {
    async perform({ workspace, name }, context) {
      const { ZipFile } = await import("yazl");
      const project = new Project(world, workspace, context);
      const files = await project.files();
      const path = join(world.runDir(context.run), `${name}.zip`);
      return project.scratch(async (dir) => {
        await project.checkOut(dir);
        const zip = new ZipFile();
        zip.on("error", (error) => zip.outputStream.emit("error", error));
        for (const [file, { executable }] of files) {
          const mode = executable ? 0o100755 : 0o100644;
          zip.addFile(join(dir, file), `${name}/${file}`, { ...FIXED, mode });
        }
        zip.end();
        const hash = createHash("sha256");
        let bytes = 0;
        async function* measured(): AsyncIterable<Buffer> {
          for await (const chunk of zip.outputStream as AsyncIterable<Buffer>) {
            hash.update(chunk);
            bytes += chunk.length;
            yield chunk;
          }
        }
        await writeDurably(path, measured());
        return { path, sha256: hash.digest("hex"), bytes, files: files.size };
      });
    },
  };
}
