import { realpathSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../adapters/files/package-file.ts";
import { which } from "../../adapters/process/which.ts";
import type { App } from "../../app/app.ts";
import type { Config } from "../../app/config/schema.ts";
import { DESCRIPTION } from "../../app/demo/generate.ts";
import { prepareDemo } from "../../app/demo/prepare.ts";
import { DEMO_CHECK } from "../../app/demo/project.ts";
import { WORKFLOW_FILE } from "../../app/demo/workflow.ts";
import { openApp } from "../../app/open.ts";
import { opening } from "../../features/change/cli/render.ts";
import { startChange } from "../../features/change/start.ts";
import { generateOpening } from "../../features/generate/cli/render.ts";
import { startGeneration } from "../../features/generate/start.ts";
import { loopOpening } from "../../features/loop/cli/render.ts";
import { DEMO_LOOP } from "../../features/loop/demo.ts";
import { declare } from "../../features/loop/load.ts";
import { startLoop } from "../../features/loop/start.ts";
import { load } from "../../features/workflow/load.ts";
import { startWorkflow } from "../../features/workflow/start.ts";
import { invariant } from "../../kernel/errors.ts";
import { shellWord } from "../../kernel/text.ts";
import { attend, report } from "../attend.ts";
import type { Invocation } from "../invocation.ts";
import { heading } from "../render/fields.ts";
import type { Style } from "../render/style.ts";

const PAUSE_MS = 700;

interface Stage {
  readonly app: App;
  readonly config: Config;
  readonly request: string;
  readonly style: Style;
}

/** Each starts its run, and gives what is said of it first. */
const DEMOS = {
  async change({ app, config, request, style }) {
    const { id, params } = await startChange(app, { text: request, check: DEMO_CHECK }, config);
    return { id, intro: opening(style, id, params) };
  },
  async workflow({ app, config, request, style }) {
    const loaded = await load(app, join(app.cwd, WORKFLOW_FILE), {});
    const id = await startWorkflow(app, loaded, {}, config);
    return { id, intro: heading(style, { id, title: `${request} (${WORKFLOW_FILE})` }) };
  },
  async loop({ app, config, style }) {
    const { definition } = declare(DEMO_LOOP, { root: app.cwd, dir: app.cwd });
    invariant(definition, "the demo's loop is valid");
    const { id, params } = await startLoop(
      app,
      { definition, warnings: [], typed: false },
      { check: "none" },
      config,
    );
    return { id, intro: loopOpening(style, id, params) };
  },
  async generate({ app, config, style }) {
    const type = packageFile("templates", "python-react");
    const job = await startGeneration(app, { text: DESCRIPTION, type }, config);
    return { id: job.id, intro: generateOpening(style, job) };
  },
} satisfies Record<string, (stage: Stage) => Promise<{ id: string; intro: string[] }>>;

export async function demo(
  invocation: Invocation,
  what: keyof typeof DEMOS | "queue" | "night",
): Promise<number> {
  if (what === "queue") return (await import("./demo-queue.ts")).demoQueue(invocation);
  if (what === "night") return (await import("./demo-night.ts")).demoNight(invocation);
  const style = invocation.progressStyle;
  const { place, config, request } = await prepareDemo(invocation.env, style.live ? PAUSE_MS : 0);
  const app = openApp({ ...place, kinds: invocation.kinds });
  const { id, intro } = await DEMOS[what]({ app, config, request, style });
  const preface =
    "This demo's agent is scripted: it calls no model and needs no account. The engine, git and the tests are real, in a scratch repository.";
  invocation.tell([...style.hanging("", preface, style.dim), "", ...intro]);

  const exitCode = await report(invocation, await attend(invocation, app, id, { fromStart: true }));
  if (invocation.json) invocation.tell(closing(style, invocation.env, id));
  else invocation.print(null, (out) => closing(out, invocation.env, id));
  return exitCode;
}

/** `npx` and npm's scripts put a `.bin` folder on the PATH only while they run. */
function isOnPath(env: NodeJS.ProcessEnv): boolean {
  const found = which("drover", env);
  if (!found || found.endsWith("/node_modules/.bin/drover")) return false;
  return realpathSync(found) === packageFile("bin", "drover.js");
}

export function closing(style: Style, env: NodeJS.ProcessEnv, id: string): string[] {
  const install = [`npm install --global ${shellWord(packageFile())}`, "puts drover on your PATH"];
  const steps = [
    ...(isOnPath(env) ? [] : [install]),
    [`drover show ${id}`, "what each step of this demo was given"],
    ["cd your-repository && drover doctor", "finds your agent and your check"],
    ['drover do "what you want changed"', "a first real change"],
  ];
  return [
    "",
    "That agent was scripted. To use a real one:",
    ...steps.flatMap(([how = "", what = ""]) => [
      `  ${style.cyan(how)}  ${style.dim(`# ${what}`)}`,
    ]),
  ];
}
