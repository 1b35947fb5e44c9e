import { remedy } from "../../kernel/remedy.ts";
import { withShipControl } from "../change/control.ts";
import { steerAgent } from "./steer.ts";

export const control = withShipControl({
  insteadOfFlags: (id) => remedy("Start again from one of its steps", "fork_run", { id }),

  async steer(app, id, { text, step }) {
    await steerAgent(app, id, text, step);
    return "The agent goes on with your words.";
  },
});
