import { mkdtemp, realpath, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DROVER_IDENTITY, Git } from "../../effects/git/git.ts";
import type { Place } from "../app.ts";
import { toConfig } from "../config/load.ts";
import { type Config, DEFAULTS } from "../config/schema.ts";
import { packageFile } from "../home.ts";
import { PROJECT, REQUEST } from "./project.ts";
import { WORKFLOW, WORKFLOW_FILE } from "./workflow.ts";

/** Makes the demo's scratch repository. The user's config and git settings play no part in it. */
export async function prepareDemo(
  userEnv: NodeJS.ProcessEnv,
  pauseMs: number,
): Promise<{ place: Place; config: Config; request: string }> {
  const cwd = await realpath(await mkdtemp(join(tmpdir(), "drover-demo-")));
  const env = {
    ...userEnv,
    ...DROVER_IDENTITY,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  for (const [name, text] of Object.entries({ ...PROJECT, [WORKFLOW_FILE]: WORKFLOW }))
    await writeFile(join(cwd, name), text);
  const git = Git.at(cwd, env);
  await git.run(["init", "--quiet", "--initial-branch=main"]);
  await git.run(["add", "--all"]);
  await git.run(["commit", "--quiet", "--message", "Add slugify"]);

  const command = [process.execPath, packageFile("dist", "demo-agent.js"), String(pauseMs)];
  const tree = { agent: { session: "scripted" }, providers: { scripted: { command } } };
  const config = toConfig([DEFAULTS, tree].map((layer) => ({ source: "demo", tree: layer })));
  return { place: { cwd, env }, config, request: REQUEST };
}
