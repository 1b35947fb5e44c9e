import type { Condition } from "../../../steps/condition.ts";
import type { Fidelity } from "../../../steps/context/plan.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";

// A workflow as it runs: typed, checked, and plain JSON. It is frozen into its run.

export type NodeKind =
  | "start"
  | "exit"
  | "agent"
  | "prompt"
  | "command"
  | "proof"
  | "human"
  | "conditional"
  | "parallel"
  | "join"
  | "wait"
  | "child";

export type Outcome = "succeeded" | "partially_succeeded" | "failed" | "skipped";

/** What either dialect calls each outcome. */
const OUTCOME_WORDS: readonly (readonly [RegExp, Outcome])[] = [
  [/^(succeeded|success)$/i, "succeeded"],
  [/^(partially_succeeded|partial_success)$/i, "partially_succeeded"],
  [/^(failed|fail|failure|error)$/i, "failed"],
  [/^skipped$/i, "skipped"],
];

export function outcomeOf(word: string): Outcome | null {
  return OUTCOME_WORDS.find(([pattern]) => pattern.test(word))?.[1] ?? null;
}

export type FailurePolicy = "route" | "exit" | "succeed" | "partially_succeed";

/** What an edge says of its target's context, for this entry. */
export interface Via {
  readonly fidelity: Fidelity | null;
  readonly thread: string | null;
}

export interface Edge extends Via {
  readonly to: string;
  readonly label: string | null;
  readonly condition: Condition | null;
  /** The condition as it was written. */
  readonly when: string | null;
  readonly weight: number;
  readonly restarts: boolean;
  readonly freeform: boolean;
  readonly maxUses: number | null;
}

/** Which model a step asks for. Each null is left to the run. */
export interface ModelChoice {
  readonly provider: string | null;
  readonly model: string | null;
  readonly effort: string | null;
  /** The command line of an Agent Client Protocol agent. */
  readonly acp: readonly string[] | null;
}

/** What a run's flags and settings say of every step's model. */
export type RunChoice = Partial<ModelChoice> & { readonly speed?: string | undefined };

export const QUESTION_TYPES = [
  "multiple_choice",
  "multi_select",
  "yes_no",
  "confirmation",
  "freeform",
] as const;

/** What a model is asked. Agent and prompt nodes have it, and a join may. */
export interface Ask extends Via {
  readonly prompt: string | { readonly blob: BlobHash };
  readonly choice: ModelChoice;
  readonly readOnly: boolean;
  readonly corrections: number;
  readonly noShell?: boolean;
  /** The only tools that it may use, in Claude Code's notation. */
  readonly tools?: readonly string[];
  /** Scripts to run around each tool call. */
  readonly toolHooks?: { readonly pre?: string; readonly post?: string };
  readonly maxTokens?: number;
  readonly fast?: boolean;
}

export interface Script {
  readonly language: "shell" | "python";
  readonly text: string;
  /** The values that the text refers to. They are never part of a shell script itself. */
  readonly env: Readonly<Record<string, string>>;
}

export interface Node {
  readonly id: string;
  readonly kind: NodeKind;
  readonly label: string;
  readonly edges: readonly Edge[];
  readonly timeoutMs: number | null;
  readonly retry: { readonly attempts: number; readonly delayMs: number; readonly factor: number };
  readonly onFailure: FailurePolicy;
  readonly onExhausted: FailurePolicy;
  readonly goalGate: boolean;
  /** The first of its own and the graph's retry targets that is a node. */
  readonly retryTarget: string | null;
  readonly maxVisits: number | null;
  readonly random: boolean;
  /** `routing`, or a JSON Schema. */
  readonly schema: string | null;
  readonly ask?: Ask;
  readonly command?: {
    readonly script: Script;
    readonly stdin: string | null;
    readonly idempotent: boolean;
  };
  readonly gate?: {
    readonly defaultChoice: string | null;
    readonly type?: (typeof QUESTION_TYPES)[number];
    /** It asks about the link in the context value `review_target`. */
    readonly reviews?: boolean;
  };
  readonly fork?: {
    readonly join: string | null;
    readonly maxParallel: number;
    readonly forEach: string | null;
    readonly firstSuccess: boolean;
  };
  readonly waitMs?: number;
  readonly child?: {
    readonly graph: Graph;
    readonly stopWhen: Condition | null;
    readonly limitMs: number | null;
    /** Where it works, under its parent's folder. */
    readonly dir?: string;
  };
}

export interface Graph {
  readonly name: string;
  readonly goal: string;
  readonly start: string;
  readonly nodes: Readonly<Record<string, Node>>;
  /** Those that conditions can read as `graph.<name>`. */
  readonly attributes: Readonly<Record<string, string>>;
  readonly defaults: Via;
  readonly maxVisits: number | null;
  readonly signatureLimit: number;
  /** How long an agent may be silent. Zero is for ever. */
  readonly stallMs?: number;
  /** Fabro holds a goal gate that never ran against the run, and Attractor does not. */
  readonly gatesMustRun: boolean;
}

/** The nodes of a graph and of every graph under it. */
export function allNodes(graph: Graph): Node[] {
  return Object.values(graph.nodes).flatMap((node) => [
    node,
    ...(node.child ? allNodes(node.child.graph) : []),
  ]);
}

/** How many steps each node is from `from`, for those that can be reached. */
export function distances(
  from: readonly string[],
  next: (id: string) => readonly string[],
): Map<string, number> {
  const found = new Map(from.map((id) => [id, 0]));
  for (const [id, distance] of found) {
    for (const to of next(id)) if (!found.has(to)) found.set(to, distance + 1);
  }
  return found;
}
