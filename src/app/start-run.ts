import { needsRunner } from "../kernel/engine.ts";
import { invariant } from "../kernel/errors.ts";
import type { App } from "./app.ts";
import { carry } from "./background/start.ts";
import { controlOf } from "./kinds.ts";
import { startOnce } from "./start-once.ts";

/** Its other fields are that kind's, and the interface has checked them. */
export interface StartRequest {
  readonly kind: string;
}

/** Starts a run that no terminal attends. With a key, a request that is sent again finds its run. */
export async function startRun(
  app: App,
  request: StartRequest,
  key?: string,
): Promise<{ id: string; isNew: boolean }> {
  const started =
    key === undefined
      ? { id: await store(app, request), isNew: true }
      : await startOnce(app, { key, request: [app.cwd, request] }, (id) =>
          store(app, request, { id, key }),
        );
  // The first sender may have been cut off between storing the run and handing it over.
  if (started.isNew || needsRunner(await app.engine.view(started.id))) await carry(app, started.id);
  return started;
}

async function store(
  app: App,
  request: StartRequest,
  once?: { id: string; key: string },
): Promise<string> {
  const { start } = await controlOf(app, { id: "", kind: request.kind });
  invariant(start, `a ${request.kind} can be started by a request`);
  return start(app, request as never, once);
}
