import { join } from "node:path";
import { openApp } from "../../app/app.ts";
import { startChange } from "../../app/change/start.ts";
import { prepareDemo } from "../../app/demo/prepare.ts";
import { WORKFLOW_FILE } from "../../app/demo/workflow.ts";
import { packageFile } from "../../app/home.ts";
import { load } from "../../app/workflow/load.ts";
import { startWorkflow } from "../../app/workflow/start.ts";
import { shellWord } from "../../kernel/text.ts";
import { attend, report } from "../attend.ts";
import type { Invocation } from "../invocation.ts";
import { opening } from "../render/change.ts";
import { heading } from "../render/fields.ts";
import type { Style } from "../render/style.ts";

const PAUSE_MS = 700;

export async function demo(invocation: Invocation, what: "change" | "workflow"): Promise<number> {
  const style = invocation.progressStyle;
  const { place, config, request } = await prepareDemo(invocation.env, style.live ? PAUSE_MS : 0);
  const app = openApp(place);
  const change = what === "change" && (await startChange(app, { text: request }, config));
  const id = change
    ? change.id
    : await startWorkflow(app, await load(place, join(place.cwd, WORKFLOW_FILE), {}), {}, config);
  const intro = change
    ? opening(style, id, change.params)
    : heading(style, { id, title: `${request} (${WORKFLOW_FILE})` });
  const preface =
    "This demo's agent is scripted: it calls no model and needs no account. The engine, git and the tests are real, in a scratch repository.";
  invocation.tell([...style.hanging("", preface, style.dim), "", ...intro]);

  const exitCode = await report(invocation, await attend(invocation, app, id, { fromStart: true }));
  if (invocation.json) invocation.tell(closing(style, id));
  else invocation.print(null, (out) => closing(out, id));
  return exitCode;
}

function closing(style: Style, id: string): string[] {
  const root = packageFile();
  const installed = root.includes("/node_modules/");
  const steps = [
    [
      `npm install --global ${shellWord(root)}`,
      installed ? "puts drover on your PATH, if it is not" : "installs drover",
    ],
    [`drover show ${id}`, "what each step of this demo was given"],
    ["cd your-repository && drover doctor", "finds Claude Code or Codex, and your check"],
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
