import { InputError } from "../../kernel/errors.ts";
import { withShipControl } from "../change/control.ts";
import { correctedRows } from "./correct.ts";
import { steerLoop } from "./steer.ts";

export const control = withShipControl({
  resumeFlags: ["verify"],

  resume: async (app, record, { verify }) => ({
    type: "resume",
    ...(verify && { rows: await correctedRows(app, record, verify) }),
  }),

  async steer(app, id, { text, step, standing }) {
    if (step !== null)
      throw new InputError(
        "cannot_steer",
        `Run ${id} is a loop, and only its executor is steered. Name no step.`,
      );
    return steerLoop(app, id, text, standing);
  },
});
