import type { Text } from "../../../steps/context/prompt.ts";

// A loop as it is declared. It is fixed when the run starts, but its owner can correct a row's command.

export const EXECUTOR = "executor";
export const SUPERVISOR = "supervisor";
export const SCOUT = "scout";
export const OWNER = "owner";

export const AUTHORITIES = ["implement", "accept", "plan", "advise"] as const;

export type Authority = (typeof AUTHORITIES)[number];

export type EdgeType = "state" | "signal";

export interface Node {
  /** A built-in node is told this besides its own prompt. */
  readonly prompt: Text;
  /** `cheap`, `strong`, or a model's name. */
  readonly model: string;
  readonly activation: { readonly everyMs: number } | "brief";
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  readonly authority: readonly Authority[];
  readonly stop: "closed" | "answered" | { readonly activations: number };
}

/** One condition of the goal. It is closed while its command passes. */
export interface Row {
  readonly name: string;
  readonly verify: string;
  /** An index into the milestones. */
  readonly milestone: number;
}

/** With neither paths nor a command, only the supervisor can tell that it was crossed. */
export interface RedLine {
  readonly rule: string;
  readonly paths: readonly string[];
  readonly verify: string | null;
}

/** Edits that are the owner's to allow. Passing `evidence` allows them beforehand. */
export interface OwnerOnly {
  readonly name: string;
  readonly paths: readonly string[];
  readonly evidence: string | null;
}

export interface Limits {
  readonly rounds: number;
  readonly roundsPerFire: number;
  readonly convergeRounds: number;
  readonly convergeLines: number;
  readonly idleRounds: number;
  readonly revivals: number;
  /** A sweep with fewer finds than this is dry. */
  readonly sweepFloor: number;
}

export interface Definition {
  readonly goal: string;
  readonly rows: readonly Row[];
  /** At least one. The gate of the last is the final audit. */
  readonly milestones: readonly string[];
  readonly redLines: readonly RedLine[];
  readonly ownerOnly: readonly OwnerOnly[];
  readonly standing: readonly string[];
  /** What to read for which kind of work, by the id that slices and directives cite. */
  readonly context: Readonly<Record<string, string>>;
  readonly ambient: readonly Text[];
  /** A command that prints one line for each piece of work that it finds. */
  readonly discover: string | null;
  readonly nodes: Readonly<Record<string, Node>>;
  /** The user's own edges. */
  readonly edges: Readonly<Record<string, EdgeType>>;
  readonly limits: Limits;
}

/** What keeps the live files, and so each prompt, the same size however long the loop runs. */
export const BOUNDS = {
  directives: 8,
  standing: 12,
  gaps: 12,
  notes: 12,
  rows: 40,
  cards: 8,
  briefs: 8,
  signals: 8,
  decisions: 8,
  rounds: 5,
  attempts: 3,
  unaudited: 40,
  surface: 200,
  drySweeps: 2,
} as const;

export const BUILT_IN_EDGES: Readonly<Record<string, EdgeType>> = {
  ledger: "state",
  directives: "signal",
  findings: "state",
  [OWNER]: "signal",
};

/** A node may read these, but they are no edges, because no node writes them. */
export const SURROUNDINGS: readonly string[] = ["ambient", "diff"];

export const BUILT_IN_NODES: Readonly<Record<string, Node>> = {
  [EXECUTOR]: {
    prompt: "",
    model: "cheap",
    activation: { everyMs: 10_000 },
    reads: ["ledger", "directives", "findings", OWNER, "ambient"],
    writes: ["ledger"],
    authority: ["implement"],
    stop: "closed",
  },
  [SUPERVISOR]: {
    prompt: "",
    model: "strong",
    activation: { everyMs: 600_000 },
    reads: ["ledger", "directives", OWNER, "diff", "ambient"],
    writes: ["directives"],
    authority: ["accept", "plan"],
    stop: "closed",
  },
  [SCOUT]: {
    prompt: "",
    model: "cheap",
    activation: "brief",
    reads: ["ledger", "ambient"],
    writes: ["findings"],
    authority: ["advise"],
    stop: "answered",
  },
};

export const isBuiltIn = (node: string): boolean => Object.hasOwn(BUILT_IN_NODES, node);

export const pauseOf = ({ activation }: Node): number =>
  activation === "brief" ? 0 : activation.everyMs;

/** Such as `D-007`. */
export const numbered = (prefix: string, number: number): string =>
  `${prefix}-${String(number).padStart(3, "0")}`;
