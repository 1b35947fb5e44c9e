import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../../app/app.ts";
import { openApp } from "../../../app/open.ts";
import { viewRun } from "../../../app/views/run.ts";
import { type Attended, attend, report } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { errorCode } from "../../../kernel/errors.ts";
import type { GenerateRequest } from "../request.ts";
import { startGeneration } from "../start.ts";
import { generateOpening } from "./render.ts";

const OWNER_POLL_MS = 200;

type Flags = Omit<GenerateRequest, "text" | "model" | "noModel"> & {
  readonly model?: string | false;
  readonly wait: boolean;
};

export async function generate(
  invocation: Invocation,
  words: string[],
  flags: Flags,
): Promise<number> {
  const text = (await wordsOrStdin(words)).join(" ");
  const app = openApp(invocation);
  const { model, wait } = flags;
  const job = await startGeneration(app, {
    ...flags,
    text,
    model: model || undefined,
    noModel: model === false,
  });
  invocation.tell(generateOpening(invocation.progressStyle, job));
  return report(invocation, await seeThrough(invocation, app, job.id, wait));
}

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
