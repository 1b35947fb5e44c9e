import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../kernel/errors.ts";

const POLL_MS = 250;
const HEARTBEAT_MS = 15_000;

export interface Sent {
  readonly type: string;
  readonly cursor: string;
  readonly data: unknown;
}

/** Gives what has come since it was last called. */
export type Source = () => Promise<readonly Sent[]>;

export function badCursor(): InputError {
  const message =
    "That cursor is no place in this stream. Give the id of a message from it, or none to start afresh.";
  return new InputError("bad_cursor", message);
}

const format = (messages: readonly Sent[]): string =>
  messages
    .map(
      ({ type, cursor, data }) =>
        `event: ${type}\nid: ${cursor}\ndata: ${JSON.stringify(data)}\n\n`,
    )
    .join("");

/**
 * The source is asked only when the client has taken what it was last sent, so a slow one costs no
 * memory. It is asked once before the response begins, so that a bad cursor is a 400.
 */
export async function eventStream(source: Source): Promise<Response> {
  const first = format(await source());
  const gone = new AbortController();
  const body = new ReadableStream<Uint8Array>({
    start: (controller) => controller.enqueue(Buffer.from(`: connected\n\n${first}`)),
    async pull(controller) {
      let text = "";
      for (const until = Date.now() + HEARTBEAT_MS; !text && Date.now() < until; ) {
        // The client connects again, and is then told what is wrong.
        const messages = await source().catch(() => null);
        if (gone.signal.aborted) return;
        if (!messages) return controller.close();
        text = format(messages);
        if (!text) await sleep(POLL_MS);
        if (gone.signal.aborted) return;
      }
      controller.enqueue(Buffer.from(text || ": still here\n\n"));
    },
    cancel: () => gone.abort(),
  });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}
