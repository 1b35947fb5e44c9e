import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { errorCode, InputError } from "../../../kernel/errors.ts";
import { type Attached, requireRoom } from "../attachments.ts";

/** The files that `--attach` names. Their sizes are checked before any is read. */
export function attachedFiles(paths: readonly string[] | undefined): Attached[] | undefined {
  if (!paths) return undefined;
  requireRoom(paths.map(sizeOf));
  return paths.map((path) => ({
    name: basename(path),
    content: reading(path, () => readFileSync(path, "base64")),
    encoding: "base64",
  }));
}

function sizeOf(path: string): number {
  const stats = reading(path, () => statSync(path));
  if (stats.isFile()) return stats.size;
  const message = stats.isDirectory()
    ? `${path} is a folder. Give --attach once for each file that matters.`
    : `${path} is not a plain file. Save it as one, and attach that.`;
  throw new InputError("invalid_attachment", message);
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const code = errorCode(error);
    const message = ["ENOENT", "ENOTDIR"].includes(code ?? "")
      ? `There is no file ${path} to attach. Check its path.`
      : `${path} cannot be read (${code}), so it cannot be attached.`;
    throw new InputError("invalid_attachment", message);
  }
}
