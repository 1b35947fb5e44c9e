import { join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { clip, some } from "../../kernel/text.ts";
import {
  type AgentReport,
  type AgentResult,
  replyFacts,
  type TurnSpec,
} from "../../steps/agent.ts";
import type { Session } from "../../steps/context/memory.ts";
import type { Usage } from "../../steps/usage.ts";
import type { World } from "../files/world.ts";
import { checkoutsOf } from "../git/git.ts";
import { boundedLog, Tail, WholeLines } from "../process/output.ts";
import { type Exit, supervise } from "../process/supervise.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { Pass } from "./admission.ts";
import { watchingCheckout } from "./checkout-watch.ts";
import type { Listener, Turn, TurnProblem } from "./driver.ts";
import { DRIVERS } from "./drivers.ts";
import { isolate } from "./isolation.ts";
import { openInPane } from "./pane/dialogue.ts";
import { Worker } from "./pane/worker.ts";
import { priced } from "./price.ts";
import { problemOf, turnEnding } from "./turn-ending.ts";
import { Watch } from "./watch.ts";

type Context = EffectContext<AgentReport>;

export type Launch = Pick<
  Turn,
  "cwd" | "top" | "env" | "prompt" | "images" | "render" | "confinement"
> & {
  readonly pass: Pass;
  /** Null for a turn that has to do with no repository. */
  readonly checkout: Checkout | null;
};

/** Starts the agent's program, follows it to its exit, and says what the turn came to. */
export async function converse(
  world: World,
  spec: TurnSpec,
  context: Context,
  { pass, checkout, ...launch }: Launch,
): Promise<AgentResult> {
  const { agent, timeoutMs } = spec;
  const { documentsDir } = spec.workspace;
  const { provider, account, model, effort } = agent;
  const session = (id: string, carry = spec.session?.carry ?? {}): Session => ({
    ...{ provider, account, model, effort },
    ...{ id, carry },
  });
  const price = (usage: Usage, ran: string | null): Usage =>
    dialogue.pricesItself ? usage : priced(agent, usage, ran);
  const watch = new Watch(world, spec, context);
  const signal = AbortSignal.any([context.signal, watch.signal]);
  // If a report cannot be committed the host aborts this turn, so there is nothing to handle here.
  const tell = (committed: Promise<void>): Promise<void> => committed.catch(() => {});
  const listener: Listener = {
    connected: (id) => tell(context.report({ session: session(id) })),
    usage(usage, ran, carry) {
      const soFar = price(usage, ran);
      watch.used(soFar);
      if (soFar.outputTokens > 0 && !watch.cut) pass.answered();
      const id = carry && dialogue.sessionId;
      void tell(context.report({ soFar, ...(id && { session: session(id, carry) }) }));
    },
    quota: (quota) => watch.told(quota),
    stop: (problem) => watch.stop(problem),
    note: (note) => tell(context.note(note)),
    blocked: (reason) => tell(context.blocked(reason)),
    action: (text) => context.say(text),
    output: boundedLog((text) => context.say(text, "output")),
  };
  const { prefix, guardsCheckout, note, reach } = await isolate(world, agent, {
    checkout,
    writable: [launch.top, documentsDir],
    env: launch.env,
  });
  if (note) await context.note(note);
  const turn: Turn = {
    ...launch,
    ...{ agent, documentsDir, signal, listener, reach },
    session: spec.session,
    run: context.run,
    usersCheckouts: checkout ? checkoutsOf(checkout.site.repo) : [],
    sessionsDir: join(world.runDir(context.run), "sessions"),
    maxUsd: await watch.open(),
  };
  const dialogue = await (agent.pane
    ? openInPane(turn, new Worker(world, agent.pane.socket, context), spec.step)
    : DRIVERS[agent.driver].open(turn));
  // Recorded before the program starts, so that no crash can leave a session unaccounted for.
  if (dialogue.sessionId && !spec.session)
    await context.report({ session: session(dialogue.sessionId) });

  const stderr = new Tail(8000);
  const errors = new WholeLines(listener.output);
  const start = (): Promise<Exit> =>
    (dialogue.carry ?? supervise)({
      run: context.run,
      argv: [...prefix, ...agent.command, ...dialogue.args],
      cwd: launch.cwd,
      env: {
        ...launch.env,
        ...dialogue.env,
        DROVER_RUN: context.run,
        DROVER_STEP: spec.step,
        DROVER_DIR: documentsDir,
        ...(dialogue.sessionId && { DROVER_SESSION: dialogue.sessionId }),
        ...(model && { DROVER_MODEL: model }),
      },
      stdin: dialogue.stdin ?? `${launch.prompt}\n`,
      ...{ signal, timeoutMs },
      namespaced: true,
      onStart: () => context.faultPoint("agent.started"),
      onOutput(text, stream) {
        watch.heard();
        if (stream === "stdout") return dialogue.hear(text);
        stderr.add(text);
        errors.add(text);
      },
    }).finally(watch.follow(dialogue));
  const exit = await (checkout && !guardsCheckout
    ? watchingCheckout(checkout.repoGit, context, start)
    : start());
  errors.flush();

  const told = await dialogue.conclude({ ...exit, stderr: String(stderr) });
  // A turn that gave its result before it could be stopped has been paid for, and is kept.
  const finished = watch.cut?.end !== "failed" && watch.cut !== null && told.finished === true;
  const ended = {
    ...exit,
    ...(finished && { code: 0, cut: null }),
    stderr: world.redact(String(stderr)),
  };
  const redacted = (it: TurnProblem | null): TurnProblem | null =>
    it && { ...it, detail: clip(world.redact(it.detail), 500) };
  const problem = redacted(problemOf(told, ended));
  const ending = turnEnding(spec, ended, problem, watch.cut);
  const usage = told.usage && price(told.usage, told.model);
  await watch.close(usage, ending.end === "limited" || ending.end === "blocked");
  await pass.settle(
    watch.cut?.end === "limited" ? watch.cut : exit.cut ? null : problem,
    ending.reason,
  );

  const denials = told.denials.slice(0, 20).map(world.redact);
  if (denials.length > 0) {
    const message = `In ${spec.step}, ${provider} was not permitted: ${some(denials, 3)}`;
    await context.note({ code: "permission_denied", message });
  }
  const reply = world.redact(told.reply);
  return {
    ...ending,
    session: dialogue.sessionId ? session(dialogue.sessionId, told.carry) : null,
    usage,
    model: told.model,
    reply: reply.trim() ? await world.blobs.put(reply) : null,
    ...replyFacts(reply),
    denials,
  };
}
