import { join } from "node:path";
import { scratch, write } from "./scratch.ts";

export const graphOf = (body) =>
  `digraph Test {\ngoal="The big goal"\nstart [shape=Mdiamond]\nexit [shape=Msquare]\n${body}\n}\n`;

/** A scratch repository with a workflow beside it. `go` runs that workflow. */
export function flow(body, { beside = {}, ...options } = {}) {
  const s = scratch(options);
  const file = join(s.dir, "flow/test.dot");
  for (const [name, text] of Object.entries({ "test.dot": graphOf(body), ...beside }))
    write(join(s.dir, "flow", name), text);
  return Object.assign(s, { file, go: (...flags) => s.run("run", file, ...flags) });
}

export const trace = (run) =>
  run.steps
    .map(({ name, outcome }) => (outcome === "succeeded" ? name : `${name}:${outcome}`))
    .join(" ");
