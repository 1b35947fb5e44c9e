import type { Report } from "./diagnostics.ts";
import type { Graph, NodeKind, RunChoice } from "./graph.ts";
import type { Reader } from "./reader.ts";
import type { SourceNode } from "./source.ts";

/** What the loader has read from files or rendered, for one node. */
export interface NodeExtras {
  readonly scriptValues?: readonly string[];
  readonly child?: Graph;
}

export interface NodeSetting {
  readonly source: SourceNode;
  readonly kind: NodeKind;
  readonly own: Reader;
  readonly graph: Reader;
  readonly extras: NodeExtras;
  /** The run's model, which outranks the graph's default and nothing else. */
  readonly runChoice: RunChoice;
  readonly report: Report;
}
