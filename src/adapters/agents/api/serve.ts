import { runLoop } from "./loop.ts";
import { failureOf } from "./model.ts";
import type { Job, Tell } from "./protocol.ts";

/** Anything shorter is a placeholder for a local server, and would match ordinary words. */
const SHORTEST_SECRET = 12;

/** Runs one turn, and tells of it on stdout. */
export async function serve(job: Job): Promise<void> {
  /** An endpoint may quote the key in its refusal, and what is told here is stored. */
  const tell: Tell = (line) => {
    const text = JSON.stringify(line);
    const secret = job.key && job.key.length >= SHORTEST_SECRET ? job.key : null;
    process.stdout.write(`${secret ? text.replaceAll(secret, "[key]") : text}\n`);
  };

  globalThis.AI_SDK_LOG_WARNINGS = false;
  try {
    await runLoop(job, tell);
  } catch (error) {
    tell(failureOf(error));
  }
}
