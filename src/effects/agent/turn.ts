import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Session } from "../../context/memory.ts";
import type { Text } from "../../context/prompt.ts";
import type { EffectContext, PerformerOf } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { clip, some } from "../../kernel/text.ts";
import type { Agent, AgentReport, AgentResult, AgentSpec, agentTurn } from "../../steps/agent.ts";
import type { Usage } from "../../steps/usage.ts";
import { Receipt, type World } from "../files/world.ts";
import { boundedLog, Tail } from "../process/output.ts";
import { supervise } from "../process/supervise.ts";
import { isProgram } from "../process/which.ts";
import { Checkout, setupFailed } from "../workspace/checkout.ts";
import { openWorktree } from "../workspace/worktree.ts";
import type { Listener, Turn } from "./driver.ts";
import { DRIVERS } from "./drivers.ts";
import { agentEnv, noPushEnv } from "./environment.ts";
import { priced } from "./price.ts";
import { renderPrompt } from "./prompt.ts";
import { INTERRUPTED, turnEnding } from "./turn-ending.ts";

type Context = EffectContext<AgentReport>;

export function agentPerformer(world: World): PerformerOf<typeof agentTurn> {
  return {
    async perform(spec, context) {
      const env = agentEnv(spec.agent, world.env);
      requireAgent(spec.agent, env);
      const checkout = await openCheckout(world, spec, context);
      const { documentsDir } = spec.workspace;
      for (const name of spec.clear)
        await rm(join(documentsDir, name), { force: true, recursive: true });
      const render = (text: Text): Promise<string> =>
        renderPrompt(text, { world, call: spec, git: checkout.git });
      const prompt = await render(spec.prompt);
      const noPush = await noPushEnv(checkout.git);
      await context.report({ began: { prompt: await world.blobs.put(prompt) } });

      const launch = { cwd: checkout.path, env: { ...env, ...noPush }, prompt, render };
      const result = await runTurn(world, spec, context, launch);
      await new Receipt<AgentResult>(world, context).write(result);
      context.faultPoint("agent.exited");
      return result;
    },

    /** The host has already ended whatever the turn left running. */
    async recover({ begun }, context) {
      if (!begun) return { found: "absent" };
      const receipt = await new Receipt<AgentResult>(world, context).read();
      if (receipt) return { found: "done", value: receipt };
      const unknown = {
        session: null,
        usage: null,
        model: null,
        reply: null,
        gist: "",
        denials: [],
      };
      return { found: "interrupted", value: { ...INTERRUPTED, ...unknown } };
    },
  };
}

/** A run keeps the program and the account that it started with. */
function requireAgent(agent: Agent, env: NodeJS.ProcessEnv): void {
  const [program] = agent.command;
  if (program !== undefined && !isProgram(program)) {
    const message = `The agent program ${program} is gone. Install it there again, then resume.`;
    throw new DroverError("agent_missing", message);
  }
  const credential = DRIVERS[agent.driver].credential(env, agent.api);
  if (credential !== agent.credential) {
    const message = `This run signs ${agent.provider} in by ${agent.credential}, but here it would use ${credential}, which may bill another account. Resume it from a shell like the one that started it.`;
    throw new DroverError("account_changed", message);
  }
}

async function openCheckout(world: World, spec: AgentSpec, context: Context): Promise<Checkout> {
  const { workspace, throwaway } = spec;
  const worktree = await openWorktree(world, workspace, context);
  if (throwaway === null) return worktree;
  const checkout = new Checkout(world, workspace, context.run, "review");
  if ((await checkout.readyFor()) === throwaway) return checkout;
  await checkout.create(workspace.snapshot.commit, context);
  const failure = await checkout.furnish(context);
  if (failure) throw setupFailed(failure, context.run);
  await checkout.markReady(throwaway);
  return checkout;
}

async function runTurn(
  world: World,
  spec: AgentSpec,
  context: Context,
  launch: Pick<Turn, "cwd" | "env" | "prompt" | "render">,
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
  const listener = listen(context, session, price);
  const dialogue = await DRIVERS[agent.driver].open({
    ...launch,
    agent,
    session: spec.session,
    run: context.run,
    documentsDir,
    sessionsDir: join(world.runDir(context.run), "sessions"),
    signal: context.signal,
    listener,
  });
  // Recorded before the program starts, so that no crash can leave a session unaccounted for.
  if (dialogue.sessionId && !spec.session)
    await context.report({ session: session(dialogue.sessionId) });

  const stderr = new Tail(8000);
  const exit = await supervise({
    run: context.run,
    argv: [...agent.command, ...dialogue.args],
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
    signal: context.signal,
    timeoutMs,
    namespaced: true,
    onStart: () => context.faultPoint("agent.started"),
    onOutput(text, stream) {
      if (stream === "stdout") return dialogue.hear(text);
      stderr.add(text);
      listener.output(text);
    },
  });

  const ended = { ...exit, stderr: String(stderr) };
  const told = await dialogue.conclude(ended);
  const denials = told.denials.slice(0, 20);
  if (denials.length > 0) {
    const message = `In ${spec.step}, ${provider} was not permitted: ${some(denials, 3)}`;
    await context.note({ code: "permission_denied", message });
  }
  return {
    ...turnEnding(spec, ended, told.trouble),
    session: dialogue.sessionId ? session(dialogue.sessionId, told.carry) : null,
    usage: told.usage && price(told.usage, told.model),
    model: told.model,
    reply: told.reply.trim() ? await world.blobs.put(told.reply) : null,
    gist: clip(told.reply, 200),
    denials,
  };
}

function listen(
  context: Context,
  session: (id: string) => Session,
  price: (usage: Usage, model: string | null) => Usage,
): Listener {
  // If a report cannot be committed the host aborts this turn, so there is nothing to handle here.
  const tell = (committed: Promise<void>): Promise<void> => committed.catch(() => {});
  return {
    connected: (id) => tell(context.report({ session: session(id) })),
    usage: (usage, model) => tell(context.report({ soFar: price(usage, model) })),
    note: (note) => tell(context.note(note)),
    action: (text) => context.say(text),
    output: boundedLog((text) => context.say(text, "output")),
  };
}
