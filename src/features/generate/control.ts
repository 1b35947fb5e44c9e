import type { App } from "../../app/app.ts";
import { plainResume } from "../../app/control.ts";
import type { KindControl } from "../../app/kind.ts";
import type { GenerateRequest } from "./request.ts";
import { startGeneration } from "./start.ts";

export const control: KindControl<App> = {
  async start(app, request: Omit<GenerateRequest, "text"> & { text?: string }, once) {
    return (await startGeneration(app, { ...request, text: request.text ?? "", key: once?.key }))
      .id;
  },

  async resume(app, record, { retry, ...rest }) {
    return { ...(await plainResume(app, record, rest)), ...(retry && { retry }) };
  },
};
