const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

export interface FollowOptions {
  /** That of the last message heard. */
  readonly cursor?: string | undefined;
  /** Aborting ends the iteration. */
  readonly signal?: AbortSignal | undefined;
  /** Told when the connection is made, and when it is lost. */
  readonly onConnection?: ((connected: boolean) => void) | undefined;
}

export interface Message<Type extends string, Data> {
  readonly type: Type;
  readonly cursor: string;
  readonly data: Data;
}

/** Reads server-sent events, and connects again from the last one for as long as `isFinal` allows. */
export async function* follow(
  connect: (cursor: string | undefined) => Promise<Response>,
  isFinal: (error: unknown) => boolean,
  { cursor, signal, onConnection }: FollowOptions,
): AsyncGenerator<Message<string, unknown>> {
  for (
    let waitMs = FIRST_RETRY_MS;
    !signal?.aborted;
    waitMs = Math.min(2 * waitMs, LAST_RETRY_MS)
  ) {
    try {
      const response = await connect(cursor);
      waitMs = FIRST_RETRY_MS;
      onConnection?.(true);
      for await (const message of messagesOf(response)) {
        if (signal?.aborted) return;
        cursor = message.cursor;
        yield message;
      }
    } catch (error) {
      if (isFinal(error)) throw error;
    }
    if (signal?.aborted) return;
    onConnection?.(false);
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}

/** Drover's server writes each message as these three lines. Half of one is dropped. */
const MESSAGE = /^event: ([^\n]*)\nid: ([^\n]*)\ndata: ([^\n]*)$/;

async function* messagesOf({ body }: Response): AsyncGenerator<Message<string, unknown>> {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    let rest = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const blocks = (rest + read.value).split("\n\n");
      rest = blocks.pop() ?? "";
      for (const block of blocks) {
        const [, type, cursor, data] = MESSAGE.exec(block) ?? [];
        if (type && cursor && data) yield { type, cursor, data: JSON.parse(data) };
      }
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
