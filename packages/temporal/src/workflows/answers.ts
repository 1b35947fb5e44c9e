import { explain, requestReused } from "../../../../src/kernel/errors.ts";
import type { Order, Reply } from "../../../../src/runtime/cluster/contract.ts";
import type { Carried } from "../protocol.ts";

const KEPT = 200;

/** Has each request decided once, and gives a repeat the first answer. */
export class Answers {
  given: Carried["answered"];
  readonly #awaited = new Map<string, { body: string; reply: Promise<Reply> }>();

  constructor(given: Carried["answered"]) {
    this.given = given;
  }

  /** `decide` is called at once or never, and calls `answer` in the step that commits. */
  async once(order: Order, decide: (answer: (reply: Reply) => void) => void): Promise<Reply> {
    const { request } = order;
    const body = fingerprint(JSON.stringify(order.command ?? null));
    const earlier = this.#awaited.get(request) ?? this.given.find((it) => it.request === request);
    if (earlier && earlier.body !== body) return { refused: explain(requestReused(request)) };
    if (earlier) return "reply" in earlier ? earlier.reply : { refused: earlier.refused };
    const reply = new Promise<Reply>((resolve) =>
      decide(({ refused }) => {
        this.#awaited.delete(request);
        this.given = [...this.given.slice(1 - KEPT), { request, body, refused }];
        resolve({ refused });
      }),
    );
    this.#awaited.set(request, { body, reply });
    return reply;
  }
}

/** FNV-1a. A workflow has no `node:crypto`, and this only has to catch a mistake. */
function fingerprint(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}
