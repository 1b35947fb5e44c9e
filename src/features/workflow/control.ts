import type { App } from "../../app/app.ts";
import type { KindControl } from "../../app/kind.ts";
import { remedy } from "../../kernel/remedy.ts";
import { steerAgent } from "./steer.ts";

export const control: KindControl<App> = {
  insteadOfFlags: (id) => remedy("Start again from one of its steps", "fork_run", { id }),

  async steer(app, id, { text, step }) {
    await steerAgent(app, id, text, step);
    return "The agent goes on with your words.";
  },
};
