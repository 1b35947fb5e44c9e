import { join } from "node:path";
import { readText, writeDurably } from "../adapters/files/durable.ts";
import { hashOf } from "../adapters/files/store.ts";
import { InputError } from "../kernel/errors.ts";
import type { App } from "./app.ts";
import { idFor } from "./site.ts";

/**
 * Has `start` store a run under the id that `key` stands for, unless that run exists. The same key
 * with another request is refused.
 */
export function startOnce(
  app: App,
  { key, request }: { key: string; request: unknown },
  start: (id: string) => Promise<unknown>,
): Promise<{ id: string; isNew: boolean }> {
  const id = idFor(app.home, key);
  const file = join(app.home.runDir(id), "request.sha256");
  const fingerprint = hashOf(JSON.stringify(request));
  return app.exclusively(`start:${id}`, async () => {
    const isNew = (await app.engine.list({ idPrefix: id })).length === 0;
    if (isNew) {
      await writeDurably(file, fingerprint);
      await start(id);
    } else if (((await readText(file)) ?? fingerprint) !== fingerprint) {
      const message = `That key already made run ${id}, for a different request. Use another key.`;
      throw new InputError("key_reused", message);
    }
    return { id, isNew };
  });
}
