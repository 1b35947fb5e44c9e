import { resolve } from "node:path";
import type { App } from "../../app/app.ts";
import { plainResume } from "../../app/control.ts";
import type { KindControl } from "../../app/kind.ts";
import { InputError } from "../../kernel/errors.ts";
import { correctedRows } from "./correct.ts";
import { declared, type LoopFlags, startLoop } from "./start.ts";
import { steerLoop } from "./steer.ts";

type Request = Omit<LoopFlags, "rounds"> & { text?: string; file?: string; rounds?: number };

export const control: KindControl<App> = {
  async start(app, { text, file, rounds, ...flags }: Request, once) {
    const isGoal = text !== undefined && (flags.verify ?? []).length > 0 && file === undefined;
    const isFile = file !== undefined && text === undefined && flags.verify === undefined;
    if (!isGoal && !isFile)
      throw new InputError(
        "invalid_request",
        "Give a goal in `text` with the commands that `verify` it, or else a loop `file` alone.",
      );
    const loop = await declared(app, text ?? resolve(app.cwd, file ?? ""), flags);
    return (await startLoop(app, loop, { ...flags, rounds: rounds?.toString(), id: once?.id })).id;
  },

  async resume(app, record, { verify, ...rest }) {
    const command = await plainResume(app, record, rest);
    return verify ? { ...command, rows: await correctedRows(app, record, verify) } : command;
  },

  async steer(app, id, { text, step, standing }) {
    if (step !== null)
      throw new InputError(
        "cannot_steer",
        `Run ${id} is a loop, and only its executor is steered. Name no step.`,
      );
    return steerLoop(app, id, text, standing);
  },
};
