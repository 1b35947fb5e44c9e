import { mkdir, mkdtemp, realpath, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeDurably } from "../../adapters/files/durable.ts";
import { packageFile } from "../../adapters/files/package-file.ts";
import { DROVER_IDENTITY, Git } from "../../adapters/git/git.ts";
import type { Place } from "../app.ts";
import { toConfig } from "../config/load.ts";
import { type Config, DEFAULTS } from "../config/schema.ts";
import { Home } from "../home.ts";
import { PROJECT, REQUEST } from "./project.ts";
import { REPOSITORIES } from "./queue.ts";
import { WORKFLOW, WORKFLOW_FILE } from "./workflow.ts";

/** Makes the demo's scratch repository. The user's config and git settings play no part in it. */
export async function prepareDemo(
  userEnv: NodeJS.ProcessEnv,
  pauseMs: number,
): Promise<{ place: Place; config: Config; request: string }> {
  const { cwd, env } = await scratchPlace(userEnv);
  await makeRepository({ cwd, env }, { ...PROJECT, [WORKFLOW_FILE]: WORKFLOW });
  const tree = scripted(String(pauseMs));
  const config = toConfig([DEFAULTS, tree].map((layer) => ({ source: "demo", tree: layer })));
  return { place: { cwd, env }, config, request: REQUEST };
}

/** The queue's demo has a home of its own too, since a queue and an operator span all of a user's runs. */
export async function prepareNight(userEnv: NodeJS.ProcessEnv): Promise<Place> {
  const { cwd, env: all } = await scratchPlace(userEnv);
  const own = Object.entries(all).filter(([name]) => !/^(DROVER_|TMUX)/.test(name));
  const env = { ...Object.fromEntries(own), DROVER_HOME: join(cwd, "drover") };
  for (const [name, files] of Object.entries(REPOSITORIES))
    await makeRepository({ cwd: join(cwd, name), env }, files);
  await writeDurably(new Home(env).configFile, JSON.stringify(scripted("0", "night")));
  return { cwd, env };
}

async function scratchPlace(userEnv: NodeJS.ProcessEnv): Promise<Place> {
  const cwd = await realpath(await mkdtemp(join(tmpdir(), "drover-demo-")));
  return {
    cwd,
    env: {
      ...userEnv,
      ...DROVER_IDENTITY,
      DROVER_ENGINE: "embedded",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
    },
  };
}

async function makeRepository(
  { cwd, env }: Place,
  files: Readonly<Record<string, string>>,
): Promise<void> {
  await mkdir(cwd, { recursive: true });
  await Git.at(cwd, env).run(["init", "--quiet", "--initial-branch=main"]);
  await commitFiles({ cwd, env }, files, "Start");
}

export async function commitFiles(
  { cwd, env }: Place,
  files: Readonly<Record<string, string>>,
  message: string,
): Promise<void> {
  for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);
  const git = Git.at(cwd, env);
  await git.run(["add", "--all"]);
  await git.run(["commit", "--quiet", "--message", message]);
}

function scripted(...args: string[]): Record<string, unknown> {
  const command = [process.execPath, packageFile("dist", "demo-agent.js"), ...args];
  return { agent: { session: "scripted" }, providers: { scripted: { command } } };
}
