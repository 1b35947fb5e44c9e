import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import type { ShellCommand, Site } from "../../steps/workspace.ts";

// After `pip install -e .`, Python imports a project from the user's own checkout wherever it runs,
// so the tests of any commit would pass on the user's code.

const PATIENCE_MS = 20_000;

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg"];

/** Prints where Python looks for modules, and the folders that its packages were installed from. */
const SOURCES = `
import glob, json, os, sys, urllib.parse
for entry in filter(None, sys.path):
    if not entry.endswith("-packages"):
        print(os.path.realpath(entry))
    for record in glob.glob(glob.escape(entry) + "/*.dist-info/direct_url.json"):
        url = urllib.parse.urlparse(json.load(open(record))["url"])
        if url.scheme == "file":
            folder = os.path.realpath(urllib.parse.unquote(url.path))
            src = os.path.join(folder, "src")
            print(src if os.path.isdir(src) and not os.path.exists(src + "/__init__.py") else folder)
`;

/** The folders of the repository that the user's Python imports from, relative to its top. */
export async function importedFolders(
  { root, gitDir }: Site["repo"],
  { command, dir }: ShellCommand,
  env: NodeJS.ProcessEnv,
): Promise<string[]> {
  const isPython = MANIFESTS.some((name) =>
    ["", dir].some((it) => existsSync(join(root, it, name))),
  );
  if (!isPython) return [];
  const options = { cwd: "/", env, timeout: PATIENCE_MS };
  const answers = await Promise.all(
    ["python3", ...pythonsNamedIn(command, env)].map((python) =>
      promisify(execFile)(python, ["-c", SOURCES], options).catch(
        (error: { stdout?: string }) => error,
      ),
    ),
  );
  // The user may be in a linked worktree, and have installed from the main one.
  const tops = [root, ...(basename(gitDir) === ".git" ? [dirname(gitDir)] : [])];
  const paths = answers.flatMap(({ stdout = "" }) => stdout.split("\n")).filter(Boolean);
  const folders = paths.flatMap((path) => tops.map((top) => relative(top, path)));
  return [...new Set(folders.filter((it) => !it.startsWith("..")))];
}

/** A command may run a program of some environment, or activate it, by its full path. */
function pythonsNamedIn(command: string, env: NodeJS.ProcessEnv): string[] {
  const words = command.match(/"[^"]*"|'[^']*'|[^\s;&|()=]+/g) ?? [];
  return words.flatMap((word) => {
    const path = word
      .replace(/^(["'])(.*)\1$/, "$2")
      .replace(/^~|\$\{?(\w+)\}?/g, (_, name = "HOME") => env[name] ?? "");
    return /^\/.*\/bin\/[^/]+$/.test(path) ? join(dirname(path), "python3") : [];
  });
}

/** Puts a checkout's own copies of those folders first. */
export function importingFrom(
  checkout: string,
  folders: readonly string[],
  env: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const own = folders.map((it) => join(checkout, it)).filter((it) => existsSync(it));
  if (own.length === 0) return {};
  return { PYTHONPATH: [...own, env.PYTHONPATH].filter(Boolean).join(delimiter) };
}
