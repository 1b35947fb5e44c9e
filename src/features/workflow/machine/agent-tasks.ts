import { own } from "../../../kernel/record.ts";
import type { Agent } from "../../../steps/agent.ts";
import type { AgentTaskSpec } from "../../../steps/agent-task.ts";
import { clausesOf } from "../../../steps/condition.ts";
import { digests } from "../../../steps/context/memory.ts";
import {
  afresh,
  type ContextPlan,
  chooseContextPlan,
  continues,
} from "../../../steps/context/plan.ts";
import { type Text, when } from "../../../steps/context/prompt.ts";
import type { Edge, Node } from "../dot/graph.ts";
import { resolveContext } from "../dot/threads.ts";
import { type Hook, type ReadingRules, readReply } from "./contracts.ts";
import {
  type Cursor,
  cursorOf,
  nodeOf,
  type Work,
  type WorkflowState,
  workspaceOf,
} from "./state.ts";
import { agentFor, agentsOf, askOf, equipped } from "./tool-settings.ts";
import { fieldsOf, listed } from "./values.ts";

/** What the model of a hook is called, where a step's name is wanted. */
export const JUDGE = "hook";

const JUDGEMENT = JSON.stringify({ required: ["ok"], properties: { ok: { type: "boolean" } } });

export function contextPlanFor(
  state: WorkflowState,
  cursor: Cursor,
  node: Node,
  fallback = 0,
): ContextPlan {
  const { graph } = state.params;
  const request = resolveContext(graph, node.id, askOf(node), cursor.via);
  const usual = graph.defaults.fidelity ?? "compact";
  const plan = chooseContextPlan(
    request,
    agentFor(state, node, fallback),
    cursor.memory,
    continues(usual) ? "compact" : usual,
  );
  const { reason, thread } = plan.record;
  return reason === "first_entry" && thread !== null && beganBeforeFork(state, cursor, thread)
    ? { ...afresh(plan, "parallel_branch"), detail: "summary:high" }
    : plan;
}

/** A session belongs to the worktree that it was begun in, and a branch has its own. */
function beganBeforeFork(state: WorkflowState, { branch }: Cursor, thread: string): boolean {
  if (!branch) return false;
  const parent = cursorOf(state, branch.parent);
  return own(parent.memory.threads, thread) !== undefined || beganBeforeFork(state, parent, thread);
}

export function agentTaskSpec(
  state: WorkflowState,
  cursor: Cursor,
  work: Work & { do: "errand" },
): AgentTaskSpec {
  const { dir, turnTimeoutMs } = state.params;
  const node = nodeOf(state, cursor.node);
  const { prompt, readOnly, corrections } = askOf(node);
  const item = cursor.branch?.item;
  const task: Text[] = [
    dir ? { template: "workflow-folder", values: { dir } } : "",
    prompt,
    item
      ? {
          template: "workflow-item",
          values: { tag: item.blob.slice(0, 12), item: { blob: item.blob } },
        }
      : "",
    node.kind === "join" ? branchesFor(cursor, work.recipe) : "",
    answerFormat(state, node),
    work.steer ? { template: "workflow-steer", values: { words: work.steer } } : "",
  ];
  const candidates = cursor.last?.candidates?.map(({ name }) => name);
  const fields = fieldsOf(state.params.graph, node);
  return specOf(state, cursor, {
    agent: agentFor(state, node, work.fallback),
    timeoutMs: node.timeoutMs ?? turnTimeoutMs,
    rules: { node: node.id, schema: node.schema, fields, readOnly, candidates },
    ...{ recipe: work.recipe, task, corrections },
  });
}

/** The agent task of a hook that asks a model. */
export function judgeSpec(
  state: WorkflowState,
  cursor: Cursor,
  { ask, timeoutMs }: Extract<Hook, { ask: unknown }>,
  about: object,
): AgentTaskSpec {
  const [agent] = agentsOf(state, ask);
  return specOf(state, cursor, {
    agent: ask.hasTools ? agent : equipped(agent, { tools: [] }),
    timeoutMs,
    rules: { node: JUDGE, schema: JUDGEMENT, readOnly: true },
    recipe: chooseContextPlan({ fidelity: "summary:medium", thread: null }, agent, cursor.memory),
    task: {
      template: "workflow-hook",
      values: { prompt: ask.prompt, event: JSON.stringify(about) },
    },
    corrections: 1,
  });
}

interface Brief {
  readonly agent: Agent;
  readonly timeoutMs: number;
  readonly rules: Omit<ReadingRules, "searches"> & { readonly readOnly: boolean };
  readonly recipe: ContextPlan;
  readonly task: Text;
  readonly corrections: number;
}

function specOf(state: WorkflowState, cursor: Cursor, brief: Brief): AgentTaskSpec {
  const { graph, dir, templates, searches, maxAgents } = state.params;
  const { agent, timeoutMs, rules, recipe, task, corrections } = brief;
  const mayAsk = rules.node !== JUDGE;
  return {
    call: {
      step: rules.node,
      agent,
      workspace: workspaceOf(state, cursor),
      throwaway: null,
      dir,
      templates,
      timeoutMs,
      stallMs: graph.stallMs,
    },
    recipe,
    goal: {
      template: "workflow-goal",
      values: { goal: graph.goal || graph.name, run: state.run, may_ask: when(mayAsk) },
    },
    steps: digests(cursor.memory),
    values: listed(cursor.context),
    task,
    clear: [],
    inspector: { kind: readReply.kind, spec: { ...rules, searches } },
    // A node's reply is often a report, in which a later line may be about something else that is blocked.
    blocks: mayAsk ? "first" : undefined,
    slot: { resource: "agents", capacity: maxAgents },
    // Every kind of node is retried in one place, by its own policy.
    maxAttempts: 1,
    maxCorrections: corrections,
    retryDelayMs: 0,
  };
}

/** A join has no tools to look with, so it is told what its preamble leaves out, and shown the edits. */
function branchesFor({ last }: Cursor, { stepsAfter }: ContextPlan): Text {
  const accounts = last?.jump && stepsAfter === null ? last.excerpt : "";
  if (!last?.candidates) return accounts;
  const branches = last.candidates.flatMap(({ name, outcome, diff }): Text[] => [
    `## ${JSON.stringify(name)}: ${outcome.replace("_", " ")}`,
    diff ? { blob: diff } : "It changed no file.",
  ]);
  return [accounts, { template: "workflow-join", values: { branches } }];
}

/** An agent can steer the run only if it is told how, so it is told wherever its word would count. */
function answerFormat(state: WorkflowState, node: Node): Text {
  if (node.schema && node.schema !== "routing")
    return { template: "workflow-schema", values: { schema: node.schema } };
  const beyond = (edge: Edge): readonly Edge[] => {
    const next = nodeOf(state, edge.to);
    return next.kind === "conditional" ? next.edges : [edge];
  };
  const edges = node.edges.flatMap(beyond);
  const counts = edges.length > 1 || edges.some(({ condition }) => clausesOf(condition).length > 0);
  if (!counts && !node.schema && !node.goalGate) return "";
  const routes = edges.map(({ to, label, when }) =>
    [`- ${to}`, label && `labelled ${JSON.stringify(label)}`, when && `when ${when}`]
      .filter(Boolean)
      .join(", "),
  );
  return { template: "workflow-routing", values: { routes: routes.join("\n") } };
}
