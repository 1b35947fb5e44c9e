import { onTestFinished } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { createClient } from "../../src/client/index.ts";
import { KINDS } from "../../src/features/all.ts";
import { allOperations } from "../../src/operations/table.ts";
import { listen } from "../../src/server/listen.ts";
import { until } from "./scratch.ts";

/** A workflow that costs no process: it stops at a gate, and goes round again until it is told yes. */
export const GATED = `digraph Gated {
  goal="Ship it"
  start [shape=Mdiamond]
  exit [shape=Msquare]
  approve [shape=hexagon, label="Ship it?"]
  start -> approve
  approve -> exit [label="[Y] Yes"]
  approve -> approve [freeform=true]
}`;

/** A client, with a way to wait for a run. */
function connect(address) {
  const api = createClient(address);
  const reaches = (id, fits) =>
    until(async () => {
      const run = await api.run(id);
      return fits(run) && run;
    });
  const rests = (id) =>
    reaches(id, (it) => it.status !== "running" && !it.actions.includes("pause"));
  return { ...address, api, reaches, rests };
}

/** The server in this process, on a scratch machine. */
export async function served(s, port = 0, kinds = KINDS) {
  const app = await openApp({ kinds, cwd: s.repo, env: s.env }, { handsOver: true });
  const server = await listen(app, await allOperations(kinds), port);
  onTestFinished(() => server.close());
  const headers = { authorization: `Bearer ${server.token}` };
  const call = async (path, init = {}) => {
    const response = await fetch(server.url + path, {
      ...init,
      headers: { ...headers, ...init.headers },
    });
    return { status: response.status, body: await response.json() };
  };
  return { app, call, ...connect(server) };
}

/** The real `drover serve`. */
export async function serve(s, port = 0) {
  const { child, done } = s.start(["serve", "--port", String(port), "--json"]);
  const line = await new Promise((resolve, reject) => {
    child.stdout.once("data", resolve);
    done.then(({ stderr }) => reject(new Error(stderr)));
  });
  const address = JSON.parse(line);
  const stop = (signal = "SIGTERM") => child.kill(signal) && done;
  return { ...connect(address), port: new URL(address.url).port, stop };
}
