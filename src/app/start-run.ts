import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { refuseOpenChange } from "../features/change/open.ts";
import { type ChangeRequest, startChange } from "../features/change/start.ts";
import type { GenerateRequest } from "../features/generate/request.ts";
import { startGeneration } from "../features/generate/start.ts";
import { load } from "../features/workflow/load.ts";
import { startWorkflow, type WorkflowRequest } from "../features/workflow/start.ts";
import type { App } from "./app.ts";
import { carry } from "./background/start.ts";
import { startOnce } from "./start-once.ts";

export type RunRequest =
  | ({ readonly kind: "change" } & ChangeRequest)
  | ({ readonly kind: "workflow"; readonly file: string } & WorkflowRequest)
  | ({ readonly kind: "generate" } & GenerateRequest);

/** Starts a run that no terminal attends. With a key, a request that is sent again finds its run. */
export async function startRun(
  app: App,
  request: RunRequest,
  key?: string,
): Promise<{ id: string; isNew: boolean }> {
  const started =
    key === undefined
      ? { id: await store(app, request), isNew: true }
      : await startOnce(app, { key, request: [app.cwd, request] }, (id) =>
          store(app, request, { id, key }),
        );
  // The first sender may have been cut off between storing the run and handing it over.
  const { reason } = (await app.engine.view(started.id)).summary;
  if (started.isNew || reason?.code === "interrupted") await carry(app, started.id);
  return started;
}

async function store(
  app: App,
  request: RunRequest,
  once?: { id: string; key: string },
): Promise<string> {
  if (request.kind === "generate")
    return (await startGeneration(app, { ...request, key: once?.key })).id;
  if (request.kind === "workflow") {
    const path = resolve(app.cwd, request.file);
    const loaded = await load(app, existsSync(path) ? path : request.file, request);
    return startWorkflow(app, loaded, { ...request, id: once?.id });
  }
  await refuseOpenChange(app, request.text);
  return (await startChange(app, { ...request, id: once?.id })).id;
}
