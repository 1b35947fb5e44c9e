import type { App } from "../../app/app.ts";
import type { KindControl } from "../../app/kind.ts";
import { steerAgent } from "./steer.ts";

export const control: KindControl<App> = {
  insteadOfFlags: "use `drover fork`",

  async steer(app, id, { text, step }) {
    await steerAgent(app, id, text, step);
    return "The agent goes on with your words.";
  },
};
