import { posix } from "node:path";
import { isRecord } from "../../../kernel/record.ts";
import type { ShellCommand } from "../../../steps/workspace.ts";
import { recipesOf } from "./makefile.ts";
import { parseJson } from "./manifests.ts";

/** Only a script that calls itself in ever deeper folders gets this far. */
const MAX_DEPTH = 50;

const INTERPRETER = /^(.*\/)?(sh|bash|zsh|source|\.|node|tsx|ts-node|bun|python[\d.]*|ruby|perl)$/;
const TAKES_FILE =
  /^(-r|-c|-f|--(require|import|loader|config|env-file|setupFiles\w*|globalSetup|test-reporter|rcfile))$/;
const MANAGER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|nx|lerna|concurrently)$/;
const WRAPPERS =
  /^(@|(exec|env|time|npx|cross-env|c8|nyc|timeout \S+|(uv|poetry|pipenv|pdm|hatch) run|(pnpm|bundle) exec|\w+=\S*) )+/;
/** A manager that is given one of these runs the scripts of other packages than the one it is in. */
const OTHER_PACKAGES =
  /^(turbo|nx|lerna|workspaces?|-(r|w|ws|C|F)|--(workspaces?|recursive|filter|prefix|dir|cwd))$/;
const RECIPE_FILES: Readonly<Record<string, readonly string[]>> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
};

/** A program that a check merely starts, such as the project's own, is the code under test. */
const OF_THE_CHECKS =
  /\.(sh|bash)$|(^|\/)(scripts?|tools?|\.?ci)\/|(check|verify|test|lint|run|setup|register|config|env)[^/]*$/i;

/** What the checks run, as far as reading their commands and the base's scripts can tell. */
export interface Reach {
  readonly files: Set<string>;
  /** The names of package scripts, in whichever package. */
  readonly scripts: Set<string>;
  /** The words that `make` and its like are given. */
  readonly targets: Set<string>;
  /** Commands in a row, of which each may run only if those before it pass. */
  readonly chains: string[][];
}

/** `folders` are those to look into where a command goes on in folders that it does not spell out. */
export async function reachOf(
  commands: readonly ShellCommand[],
  read: (path: string) => Promise<string | null>,
  folders: readonly string[] = [],
): Promise<Reach> {
  const reach: Reach = { files: new Set(), scripts: new Set(), targets: new Set(), chains: [] };
  const followed = new Set<string>();

  async function follow(text: string, start: string, depth: number): Promise<void> {
    if (depth > MAX_DEPTH || followed.has(`${start}\n${text}`)) return;
    followed.add(`${start}\n${text}`);
    let dir = start;
    for (const segment of text.replace(/\$[({]MAKE[)}]/g, "make").split(/[;&|\n()]+/)) {
      const all = segment.split(/[\s="'@]+/).filter(Boolean);
      const words = segment
        .trim()
        .replace(WRAPPERS, "")
        .split(/[\s="']+/)
        .filter(Boolean);
      const [program = "", ...args] = words;
      if (program === "cd") dir = posix.join(dir, args[0] ?? "");
      const ran = INTERPRETER.test(program)
        ? args.find((it) => /^[^-].*\.\w+$/.test(it))
        : program.includes("/") && program;
      const given = all.filter((_, index) => TAKES_FILE.test(all[index - 1] ?? ""));
      const recipeFiles = Object.hasOwn(RECIPE_FILES, program) ? (RECIPE_FILES[program] ?? []) : [];
      const named = [...(ran ? [ran] : []), ...given].filter((it) => OF_THE_CHECKS.test(it));
      const included = /^-?include$/.test(program) ? args : [];
      for (const name of [...named, ...included]) {
        const script = await followFile(name, dir, depth);
        if (name === ran) reach.chains.push(commandsIn(script));
      }
      if (recipeFiles.length > 0) await followRecipes(recipeFiles, args, dir, depth);
      if (!MANAGER.test(program) && !args.includes("--run")) continue;
      const others = words.some((it) => OTHER_PACKAGES.test(it)) ? folders : [];
      for (const folder of [dir, ...others]) await followScripts(args, folder, depth);
    }
  }

  /** Gives its text, if it is a script whose commands can be read. */
  async function followFile(name: string, dir: string, depth: number): Promise<string> {
    const path = posix.join(dir, name);
    reach.files.add(path);
    const script = /\.([cm]?[jt]s|py|json)$/.test(path) ? "" : ((await read(path)) ?? "");
    await follow(script, dir, depth + 1);
    return script;
  }

  async function followRecipes(
    names: readonly string[],
    args: readonly string[],
    dir: string,
    depth: number,
  ): Promise<void> {
    const into = args.find((_, at) => /^(-C|--directory)$/.test(args[at - 1] ?? "")) ?? "";
    const where = posix.join(dir, into);
    for (const arg of args) reach.targets.add(arg);
    for (const folder of where.includes("$") ? folders : [where]) {
      for (const name of names) {
        const file = await followFile(name, folder, depth);
        reach.chains.push(recipesOf(file, args).flatMap(commandsIn));
      }
    }
  }

  async function followScripts(args: readonly string[], dir: string, depth: number): Promise<void> {
    const { scripts } = parseJson(await read(posix.join(dir, "package.json")));
    const known = isRecord(scripts) ? scripts : {};
    const asked = args.flatMap((arg) => {
      const name = arg.replace(/^npm:/, "").replace(/^t$/, "test");
      return name.endsWith("*")
        ? Object.keys(known).filter((it) => it.startsWith(name.replace(/\*+$/, "")))
        : name;
    });
    for (const name of asked.flatMap((it) => [`pre${it}`, it, `post${it}`])) {
      reach.scripts.add(name);
      if (!Object.hasOwn(known, name)) continue;
      const script = String(known[name]);
      const before = name.startsWith("post") && !asked.includes(name) ? [name.slice(4)] : [];
      reach.chains.push([...before, ...commandsIn(script)]);
      await follow(script, dir, depth + 1);
    }
  }

  for (const { command, dir } of commands) {
    reach.chains.push(commandsIn(command));
    await follow(command, dir, 0);
  }
  return reach;
}

function commandsIn(script: string): string[] {
  const commands = script.replaceAll("\\\n", " ").split(/&&|\n/);
  return commands.map((it) => it.trim().replace(/^@/, ""));
}
