import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The absolute path of a program, found as a shell in `cwd` would find it. */
export function which(program: string, env: NodeJS.ProcessEnv, cwd = "."): string | null {
  const dirs = program.includes("/") ? [""] : (env.PATH ?? "").split(delimiter).filter(Boolean);
  return dirs.map((dir) => resolve(cwd, dir, program)).find(isProgram) ?? null;
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
