import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { EffectContext, HandlerOf } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import type { Agent, AgentReport, AgentResult, AgentSpec, agentTurn } from "../../steps/agent.ts";
import type { Text } from "../../steps/context/prompt.ts";
import { Receipt, type World } from "../files/world.ts";
import { withPort } from "../process/port.ts";
import { isProgram } from "../process/which.ts";
import { forJudging } from "../proof/instructions.ts";
import { Checkout } from "../workspace/checkout.ts";
import { requireSetUp } from "../workspace/setup.ts";
import { openWorktree } from "../workspace/worktree.ts";
import { type Pass, whenAdmitted } from "./admission.ts";
import { layOutAttachments } from "./attachments.ts";
import { converse, type Launch } from "./converse.ts";
import { DRIVERS } from "./drivers.ts";
import { agentEnv, noPushEnv } from "./environment.ts";
import { canReattach } from "./pane/dialogue.ts";
import { Worker } from "./pane/worker.ts";
import { renderPrompt } from "./prompt.ts";
import { startFolder } from "./start-folder.ts";
import { INTERRUPTED } from "./turn-ending.ts";

type Context = EffectContext<AgentReport>;

export function agentHandler(world: World): HandlerOf<typeof agentTurn> {
  return {
    async perform(spec, context) {
      const result = await whenAdmitted(world, spec, context, (pass) =>
        takeTurn(world, spec, context, pass),
      );
      if ("deferred" in result) return result;
      await new Receipt<AgentResult>(world, context).write(result);
      context.faultPoint("agent.exited");
      return result;
    },

    /** The host has already ended whatever the turn left running, but for a pane. */
    async recover({ begun, agent }, context) {
      if (!begun) return { found: "absent" };
      const receipt = await new Receipt<AgentResult>(world, context).read();
      if (receipt) return { found: "done", value: receipt };
      if (await isInPane(world, agent, context)) return { found: "absent" };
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

async function takeTurn(
  world: World,
  asked: AgentSpec,
  context: Context,
  pass: Pass,
): Promise<AgentResult> {
  const spec = await handedTo(pass, asked, context);
  const { agent, workspace } = spec;
  const env = agentEnv(agent, world.env);
  requireAgent(agent, env);
  await world.requireTrust(context.run, spec);
  const checkout = await openCheckout(world, spec, context);
  await Promise.all([checkout.learnSecrets(), checkout.privateGit.borrowRefs()]);
  const { documentsDir } = workspace;
  const isUnderWay = spec.begun && (await isInPane(world, agent, context));
  for (const name of isUnderWay ? [] : spec.clear)
    await rm(join(documentsDir, name), { force: true, recursive: true });
  const render = (text: Text): Promise<string> =>
    renderPrompt(text, { world, call: spec, git: checkout.git });
  const prompt = await render(spec.prompt);
  const images = isUnderWay ? [] : await layOutAttachments(world, spec);
  const noPush = await noPushEnv(checkout.git, agent, env);
  const { provider, account, model } = agent;
  const standIn = spec === asked ? {} : { standIn: { provider, account, model } };
  const began = { prompt: await world.blobs.put(world.redact(prompt)), ...standIn };
  if (!isUnderWay) await context.report({ began });

  const top = checkout.path;
  const { cwd, note } = startFolder(top, spec);
  if (note) await context.note(note);
  const sandbox = agent.terms?.sandbox ?? { network: false, write: [], hide: [] };
  const confinement: Launch["confinement"] = () =>
    checkout.confinement(sandbox, { folders: [documentsDir] });
  const launch = { cwd, top, prompt, images, render, pass, confinement, checkout };
  return withPort(context, workspace.worktree, (port) =>
    converse(world, spec, context, { ...launch, env: { ...env, ...port, ...noPush } }),
  );
}

/** A pane outlives the process that opened it, and performing its turn again follows it on. */
async function isInPane(world: World, agent: Agent | null, context: Context): Promise<boolean> {
  if (!agent) return false;
  const isThere = agent.pane && (await canReattach(new Worker(world, agent.pane.socket, context)));
  return isThere || isInPane(world, agent.terms?.failover ?? null, context);
}

/** An agent that takes over from another cannot have its conversation, so it is told all afresh. */
async function handedTo(
  { agent, because }: Pass,
  spec: AgentSpec,
  context: Context,
): Promise<AgentSpec> {
  const holder = spec.session?.provider ?? spec.agent.provider;
  if (holder === agent.provider) return agent === spec.agent ? spec : { ...spec, agent };
  const message = `${agent.provider} takes ${spec.step} over from ${holder}, and is told what has happened so far. ${because?.message ?? ""}`;
  await context.note({ code: "failover", message: message.trim() });
  return { ...spec, agent, session: null, prompt: spec.handover ?? spec.prompt };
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
  await checkout.create((await forJudging(world, workspace, context.run)).commit, context);
  await requireSetUp(world, checkout, context);
  await checkout.markReady(throwaway);
  return checkout;
}
