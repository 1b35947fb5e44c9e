import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../../app/app.ts";
import { viewRun } from "../../../app/views/run.ts";
import { type Attended, attend, report } from "../../../cli/attend.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { errorCode } from "../../../kernel/errors.ts";
import { GENERATE_PROJECT } from "../operations.ts";
import type { GenerateRequest } from "../request.ts";
import { generateOpening } from "./render.ts";

const OWNER_POLL_MS = 200;

type Flags = Omit<GenerateRequest, "text" | "model" | "noModel"> & {
  readonly model?: string | false;
  readonly wait: boolean;
};

export const generate = commandFor(
  GENERATE_PROJECT,
  async (invocation, { app, perform }, words: string[], flags: Flags) => {
    const text = (await wordsOrStdin(words)).join(" ");
    const { model, wait } = flags;
    const job = await perform({
      ...flags,
      text,
      model: model || undefined,
      noModel: model === false,
    });
    invocation.tell(generateOpening(invocation.progressStyle, job));
    return report(invocation, await seeThrough(invocation, app, job.id, wait));
  },
);

/** The same request may be under way in another process. Both then end with its result. */
async function seeThrough(
  invocation: Invocation,
  app: App,
  id: string,
  wait: boolean,
): Promise<Attended> {
  for (; ; await sleep(OWNER_POLL_MS)) {
    try {
      return await attend(invocation, app, id, { skipTimers: !wait });
    } catch (error) {
      if (errorCode(error) !== "run_owned") throw error;
      if (!wait) return { run: await viewRun(app, id), exitCode: EXIT.waiting };
    }
    while ((await app.engine.list({ idPrefix: id }))[0]?.ownerPid) await sleep(OWNER_POLL_MS);
  }
}
