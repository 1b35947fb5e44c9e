import { mkdir, realpath, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { World } from "../../../adapters/files/world.ts";
import { takeSnapshot } from "../../../adapters/workspace/snapshot.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { DroverError } from "../../../kernel/errors.ts";
import type { writeFolder } from "../machine/contracts.ts";
import { CHANGES_DIR } from "../machine/survey.ts";
import { statusFiles } from "./status-text.ts";

/** The same state gives the same files, so after a crash it is simply done again. */
export function folderHandler(world: World): HandlerOf<typeof writeFolder> {
  return {
    async perform({ workspace, folder, standing }, context) {
      const worktree = await openWorktree(world, workspace, context);
      const path = `${CHANGES_DIR}/${folder.name}`;
      const dir = join(await realpath(worktree.path), path);
      await mkdir(dir, { recursive: true });
      if ((await realpath(dir)) !== dir) {
        const message = `${dir} leads through a link, so the change's folder was not written. Make it a plain folder, then resume.`;
        throw new DroverError("folder_linked", message);
      }
      const files = await statusFiles(world, standing, folder);
      for (const [name, hash] of Object.entries(workspace.snapshot.documents))
        files[name] = await world.blobs.get(hash);
      for (const [name, text] of Object.entries(files)) {
        await rm(join(dir, name), { force: true });
        await writeFile(join(dir, name), world.redact(text));
      }
      return takeSnapshot(worktree, workspace, context, [path]);
    },
  };
}
