import { mkdir, realpath, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { PerformerOf } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import type { writeFolder } from "../../machines/change/contracts.ts";
import { CHANGES_DIR } from "../../machines/change/survey.ts";
import type { World } from "../files/world.ts";
import { takeSnapshot } from "../workspace/snapshot.ts";
import { openWorktree } from "../workspace/worktree.ts";
import { statusFiles } from "./status-text.ts";

/** The same state gives the same files, so after a crash it is simply done again. */
export function folderPerformer(world: World): PerformerOf<typeof writeFolder> {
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
