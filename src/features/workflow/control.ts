import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { App } from "../../app/app.ts";
import { plainResume } from "../../app/control.ts";
import type { KindControl } from "../../app/kind.ts";
import { load } from "./load.ts";
import { startWorkflow, type WorkflowRequest } from "./start.ts";
import { steerAgent } from "./steer.ts";

type Request = WorkflowRequest & { file: string; inputs?: Readonly<Record<string, unknown>> };

export const control: KindControl<App> = {
  async start(app, { file, inputs = {}, ...flags }: Request, once) {
    const request = {
      ...flags,
      input: Object.entries(inputs).map(([name, value]) => `${name}=${value}`),
    };
    const path = resolve(app.cwd, file);
    const loaded = await load(app, existsSync(path) ? path : file, request);
    return startWorkflow(app, loaded, { ...request, id: once?.id });
  },

  resume: (app, record, request) => plainResume(app, record, request, ", or use `drover fork`"),

  async steer(app, id, { text, step }) {
    await steerAgent(app, id, text, step);
    return "The agent goes on with your words.";
  },
};
