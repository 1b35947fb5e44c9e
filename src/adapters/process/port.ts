import { createHash } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { EffectContext } from "../../kernel/effect.ts";

/** Below the ports that systems hand out for outgoing connections. */
const FIRST = 20_000;
const COUNT = 12_000;
const MAX_TRIES = 200;

/**
 * Runs `work` with a free port in `PORT`, which no other run is given meanwhile. The same `owner`
 * gets the same port each time, if it is still free.
 */
export async function withPort<T>(
  context: EffectContext,
  owner: string,
  work: (env: { PORT?: string }) => Promise<T>,
): Promise<T> {
  const start = createHash("sha256").update(owner).digest().readUInt32BE();
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = FIRST + ((start + tries) % COUNT);
    const done = await context.ifFree(`port:${port}`, async () =>
      (await isFree(port)) ? { value: await work({ PORT: String(port) }) } : null,
    );
    if (done) return done.value;
  }
  await context.note({ code: "no_port", message: "No free port was found, so PORT is not set." });
  return work({});
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

/** One that the system hands out, for a program that must be told its port. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
