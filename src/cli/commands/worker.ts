import { setMaxListeners } from "node:events";
import { work } from "../../app/cluster/worker.ts";
import { openApp } from "../../app/open.ts";
import { parseDuration } from "../../kernel/duration.ts";
import { InputError } from "../../kernel/errors.ts";
import { count } from "../../kernel/text.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { field } from "../render/fields.ts";
import { logLines } from "../render/progress.ts";

const MAX_DRAIN_MS = 240 * 3_600_000;

/** Handing over needs the server, the remote and the bucket, and any of them may be away. */
const HAND_OVER_MS = 120_000;

export async function worker(
  invocation: Invocation,
  flags: { slots?: string; drain: string },
): Promise<number> {
  if (flags.slots !== undefined && !/^[1-9]\d{0,3}$/.test(flags.slots))
    throw new InputError("usage", `--slots must be a number from 1 to 9999, not "${flags.slots}".`);
  const drainMs = parseDuration(flags.drain);
  if (drainMs === null || drainMs > MAX_DRAIN_MS) {
    const message = `--drain must be a time such as 30s or 10m, of at most 240h, not "${flags.drain}".`;
    throw new InputError("usage", message);
  }
  const say = (text: string, kind: "info" | "note" = "info"): void =>
    invocation.tell(
      logLines(invocation.progressStyle, { at: Date.now(), kind, step: "worker", text }),
    );
  const [draining, hurrying] = [new AbortController(), new AbortController()];
  setMaxListeners(0, draining.signal, hurrying.signal);
  const giveUp = (): void => {
    say(
      "Stopped before all was handed over. Start it again with this folder to lose nothing.",
      "note",
    );
    process.exit(EXIT.failed);
  };
  hurrying.signal.addEventListener("abort", () => setTimeout(giveUp, HAND_OVER_MS).unref());
  const onSignal = (): void => {
    if (hurrying.signal.aborted) return giveUp();
    if (draining.signal.aborted) return hurrying.abort();
    say(
      `Draining: steps under way have ${flags.drain} to end. A second signal hands them over now.`,
    );
    draining.abort();
    setTimeout(() => hurrying.abort(), drainMs).unref();
  };
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, onSignal);

  await work(openApp(invocation), {
    slots: flags.slots === undefined ? undefined : Number(flags.slots),
    ...{ draining: draining.signal, hurrying: hurrying.signal, say },
    warn: (text) => say(text, "note"),
    ready: (post) =>
      invocation.print(post, (style) => [
        `Worker ${style.bold(post.id)} is ready for ${count(post.slots, "run")} at a time.`,
        ...field(
          style,
          "temporal",
          `${post.address}, namespace ${post.namespace}, task queue ${post.taskQueue}`,
        ),
        ...field(style, "store", post.store),
        ...field(style, "folder", post.dir),
      ]),
  });
  say("Stopped, with nothing in flight.");
  return EXIT.succeeded;
}
