import { setTimeout as sleep } from "node:timers/promises";
import { notifyAll, sendersFor } from "../../adapters/notify/notify.ts";
import { tagName } from "../../adapters/process/tags.ts";
import { BELL } from "../../adapters/tmux/hooks.ts";
import { listPanes, markTab } from "../../adapters/tmux/panes.ts";
import { earlierSend, sendBehindGate } from "../../adapters/tmux/send.ts";
import { Tmux } from "../../adapters/tmux/tmux.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { nextSteps } from "../../cli/render/commands.ts";
import type { EffectContext, Handler, HandlerOf } from "../../kernel/effect.ts";
import { explain } from "../../kernel/errors.ts";
import { requireTmux } from "./fleet.ts";
import { judgePrompt } from "./judge.ts";
import { lookAround } from "./look.ts";
import {
  type Failed,
  judge,
  listen,
  look,
  markWindow,
  notify,
  poll,
  recheck,
  sendKeys,
  spawn,
} from "./machine/contracts.ts";
import { agentNames } from "./survey.ts";
import { hasMerged } from "./waits.ts";
import { pollWatch, spawnItem } from "./watches.ts";

/** How often a tmux server that is not running is tried. */
const RECONNECT_MS = 5000;

export function fleetHandlers(app: App): Record<string, Handler> {
  const failure = (error: unknown, { signal }: EffectContext): Failed => {
    signal.throwIfAborted();
    return { error: app.world.redact(explain(error).message) };
  };
  const trying = <Spec, Result>(
    work: (spec: Spec, context: EffectContext) => Promise<Result>,
  ): Handler<Spec, Result | Failed, never> => ({
    perform: (spec, context) => work(spec, context).catch((error) => failure(error, context)),
  });

  const looking: HandlerOf<typeof look> = trying((spec) => lookAround(app, spec));
  const judging: HandlerOf<typeof judge> = trying(({ prompt }, context) =>
    judgePrompt(app, prompt, context),
  );
  const polling: HandlerOf<typeof poll> = trying(({ watch }, context) =>
    pollWatch(app, watch, context),
  );
  const spawning: HandlerOf<typeof spawn> = trying((spec, context) =>
    spawnItem(app, spec, context),
  );
  const marking: HandlerOf<typeof markWindow> = trying(async ({ socket, pane, birth, tracked }) => {
    const tmux = requireTmux(app.env, socket);
    const [found] = await listPanes(tmux, pane);
    if (found?.birth === birth) await markTab(tmux, found, tracked);
    return null;
  });

  const sending: HandlerOf<typeof sendKeys> = {
    async perform(spec, context) {
      try {
        const agents = [...agentNames(await loadConfig(app.env, null)), spec.occupant];
        const tmux = requireTmux(app.env, spec.socket);
        return await sendBehindGate({ ...app, tmux }, { ...spec, agents }, context);
      } catch (error) {
        return { outcome: "unconfirmed", detail: failure(error, context).error };
      }
    },
    async recover(spec, context) {
      const value = await earlierSend(app.world, spec, context);
      return value ? { found: "done", value } : { found: "absent" };
    },
  };

  const rechecking: HandlerOf<typeof recheck> = {
    async perform({ notes }, context) {
      const merged: string[] = [];
      let error: string | null = null;
      for (const note of notes) {
        try {
          const each = await Promise.all(note.refs.map((ref) => hasMerged(app, note, ref)));
          if (each.every(Boolean)) merged.push(note.id);
        } catch (cause) {
          error = failure(cause, context).error;
        }
      }
      return { merged, error };
    },
  };

  const notifying: HandlerOf<typeof notify> = {
    async perform(notice, context) {
      try {
        const senders = sendersFor((await loadConfig(app.env, null)).notify ?? {}, app.env);
        return await notifyAll(senders, notice, nextSteps(notice), context.signal);
      } catch (error) {
        return [{ channel: "config", ...failure(error, context) }];
      }
    },
  };

  const listening: HandlerOf<typeof listen> = {
    async perform({ socket }, context) {
      const { run, signal } = context;
      const tmux = new Tmux(socket ?? "", { ...app.env, [tagName(run)]: "listen" });
      const ring = (): Promise<unknown> =>
        tmux.run(["wait-for", BELL], { signal, timeoutMs: 0 }).catch(() => null);
      for (let rung = ring(); ; ) {
        const isUp = (await rung) !== null;
        if (!isUp) await sleep(RECONNECT_MS, null, { signal });
        // It listens again before the look begins, so that no hook falls between the two.
        rung = ring();
        if (isUp) await context.report(null);
      }
    },
  };

  return {
    [look.kind]: looking,
    [listen.kind]: listening,
    [judge.kind]: judging,
    [sendKeys.kind]: sending,
    [markWindow.kind]: marking,
    [poll.kind]: polling,
    [spawn.kind]: spawning,
    [recheck.kind]: rechecking,
    [notify.kind]: notifying,
  };
}
