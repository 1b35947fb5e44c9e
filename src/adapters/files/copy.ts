import { copyFile, mkdir, readdir, readlink, symlink } from "node:fs/promises";
import { join } from "node:path";
import { errorCode } from "../../kernel/errors.ts";
import { flush } from "./durable.ts";

/**
 * Copies a folder that may be in use, and flushes the copy to disk. What vanishes meanwhile is
 * passed over, as are sockets. `wanted` is asked about each path, relative to `from`.
 */
export async function copyFolder(
  from: string,
  to: string,
  wanted: (path: string, isFolder: boolean) => boolean,
  under = "",
): Promise<void> {
  const entries = await readdir(join(from, under), { withFileTypes: true });
  await mkdir(join(to, under), { recursive: true, mode: 0o700 });
  for (const entry of entries) {
    const path = join(under, entry.name);
    const [source, target] = [join(from, path), join(to, path)];
    if (!wanted(path, entry.isDirectory())) continue;
    try {
      if (entry.isDirectory()) await copyFolder(from, to, wanted, path);
      else if (entry.isSymbolicLink()) await symlink(await readlink(source), target);
      else if (entry.isFile()) await copyFile(source, target).then(() => flush(target));
    } catch (error) {
      if (!["ENOENT", "EEXIST"].includes(errorCode(error) ?? "")) throw error;
    }
  }
  await flush(join(to, under));
}
