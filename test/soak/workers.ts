import { rmSync } from "node:fs";
import { join } from "node:path";
import { keepRunning } from "./keep-running.ts";

/** One worker at a time, of which every second comes back without its folder. Gives the names of the killed. */
export function startWorkers(s, random) {
  const folderOf = (serial) => `worker-${Math.ceil(serial / 2)}`;
  const end = keepRunning(
    (serial) => {
      rmSync(join(s.dir, folderOf(serial - 2)), { recursive: true, force: true, maxRetries: 5 });
      return s.worker(folderOf(serial), "--drain", "5s");
    },
    () => 15_000 + random() * 60_000,
  );
  return async () => (await end()).map(folderOf);
}
