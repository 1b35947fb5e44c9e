import { digests } from "../../context/memory.ts";
import type { Text } from "../../context/prompt.ts";
import { chooseRecipe, continues, type Recipe } from "../../context/recipe.ts";
import { clausesOf } from "../../dot/condition.ts";
import type { Ask, Edge, Node } from "../../dot/graph.ts";
import { resolveContext } from "../../dot/threads.ts";
import { invariant } from "../../kernel/errors.ts";
import type { Agent } from "../../steps/agent.ts";
import type { ErrandSpec } from "../../steps/errand.ts";
import { readReply } from "./contracts.ts";
import {
  type Cursor,
  choiceKey,
  nodeOf,
  type Work,
  type WorkflowState,
  workspaceOf,
} from "./state.ts";
import { listed } from "./values.ts";

function askOf({ id, ask }: Node): Ask {
  invariant(ask, `${id} asks no model`);
  return ask;
}

export function agentFor({ params }: WorkflowState, node: Node): Agent {
  const agent = params.agents[choiceKey(askOf(node).choice)];
  invariant(agent, `${node.id} was given no agent`);
  return agent;
}

export function recipeFor(state: WorkflowState, cursor: Cursor, node: Node): Recipe {
  const { graph } = state.params;
  const request = resolveContext(graph, node.id, askOf(node), cursor.via);
  const usual = graph.defaults.fidelity ?? "compact";
  return chooseRecipe(
    request,
    agentFor(state, node),
    cursor.memory,
    continues(usual) ? "compact" : usual,
  );
}

export function errandSpec(
  state: WorkflowState,
  cursor: Cursor,
  work: Work & { do: "errand" },
): ErrandSpec {
  const { graph, templates, searches, maxAgents, turnTimeoutMs } = state.params;
  const node = nodeOf(state, cursor.node);
  const { prompt, readOnly, corrections } = askOf(node);
  const item = cursor.branch?.item;
  const task: Text[] = [
    prompt,
    item
      ? {
          template: "workflow-item",
          values: { tag: item.blob.slice(0, 12), item: { blob: item.blob } },
        }
      : "",
    answerFormat(state, node),
    work.steer ? { template: "workflow-steer", values: { words: work.steer } } : "",
  ];
  return {
    call: {
      step: node.id,
      agent: agentFor(state, node),
      workspace: workspaceOf(state, cursor),
      throwaway: null,
      templates,
      timeoutMs: node.timeoutMs ?? turnTimeoutMs,
    },
    recipe: work.recipe,
    goal: { template: "workflow-goal", values: { goal: graph.goal || graph.name, run: state.run } },
    steps: digests(cursor.memory),
    values: listed(cursor.context),
    task,
    clear: [],
    inspector: {
      kind: readReply.kind,
      spec: { node: node.id, schema: node.schema, searches, readOnly },
    },
    slot: { resource: "agents", capacity: maxAgents },
    // Every kind of node is retried in one place, by its own policy.
    maxAttempts: 1,
    maxCorrections: corrections,
    retryDelayMs: 0,
  };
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
