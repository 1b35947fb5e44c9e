import type { App } from "../app/app.ts";
import { openApp } from "../app/open.ts";
import { type Call, callOf } from "../operations/operation.ts";
import type { Invocation } from "./invocation.ts";

/**
 * A command's work, where that is one operation. `work` has only the terminal's own part: it reads what
 * was typed, drives the run if there is more to do, and prints. Agents may run it if they may call that.
 */
export function commandFor<Input, Result, Args extends unknown[]>(
  operation: { readonly forAgents?: true; run(app: App, input: Input): Promise<Result> },
  work: (invocation: Invocation, call: Call<Input, Result>, ...args: Args) => Promise<number>,
): ((invocation: Invocation, ...args: Args) => Promise<number>) & { readonly forAgents?: true } {
  const handler = (invocation: Invocation, ...args: Args): Promise<number> =>
    work(invocation, callOf(openApp(invocation), operation), ...args);
  return Object.assign(handler, { forAgents: operation.forAgents });
}
