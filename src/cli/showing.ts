import type { RunView } from "../app/run-view.ts";
import { isInRepo } from "../app/runs.ts";
import type { Invocation } from "./invocation.ts";
import { terminalOf } from "./render/kind.ts";
import type { Showing } from "./render/run.ts";

export async function showing(invocation: Invocation, run: RunView): Promise<Showing> {
  return { view: await terminalOf(invocation, run), here: await isInRepo(invocation, run) };
}
