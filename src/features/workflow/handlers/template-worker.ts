import { parentPort } from "node:worker_threads";
import { Environment } from "minijinja-js";
import { errorMessage } from "../../../kernel/errors.ts";
import { LIMITS } from "../dot/diagnostics.ts";
import type { Job, Rendered } from "./renderer.ts";

// Fuel bounds a template's steps but not its strings, so it renders where it can be stopped.

const FUEL = 5_000_000;

function render({ main, includes, values }: Job): Rendered {
  const environment = new Environment();
  Object.assign(environment, {
    fuel: FUEL,
    keepTrailingNewline: true,
    undefinedBehavior: "chainable",
  });
  environment.enablePyCompat();
  try {
    for (const [name, source] of Object.entries({ ...includes, main }))
      environment.addTemplate(name, source);
    const text = environment.renderTemplate("main", values);
    return text.length > LIMITS.bytes ? { runaway: "it makes more than 5 MB of text" } : { text };
  } catch (error) {
    const message = errorMessage(error).split("\n")[0] ?? "";
    const ranAway = /fuel|recursion|too (large|many)|unreachable|memory/i.test(message);
    return ranAway ? { runaway: `it ran into a limit (${message})` } : { error: message };
  }
}

parentPort?.on("message", (job: Job) => parentPort?.postMessage(render(job)));
parentPort?.postMessage("ready");
