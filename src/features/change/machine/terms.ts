import type { Lane } from "./state.ts";

/** The flags that another run stores, to start changes with later. */
export interface Terms {
  readonly agent?: string | undefined;
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly base?: string | undefined;
  readonly lane?: Lane | undefined;
  readonly local?: boolean | undefined;
}
