import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { App } from "../app/app.ts";
import { errorCode, InputError } from "../kernel/errors.ts";
import { remedy } from "../kernel/remedy.ts";
import type { Endpoint } from "../operations/table.ts";
import { serverToken } from "./guard.ts";
import { httpApp } from "./http.ts";

const USUAL_PORT = 7717;
const ADDRESS = "127.0.0.1";
const DRAIN_MS = 20_000;

export interface Listening {
  readonly url: string;
  readonly token: string;
  /** It signs a browser in. */
  readonly link: string;
  /** Lets the commands under way finish, so that none is stored without being handed over. */
  close(): Promise<void>;
}

/** With no port it takes the usual one, or any if that is taken. */
export async function listen(
  app: App,
  operations: readonly Endpoint[],
  port: number | undefined,
): Promise<Listening> {
  const token = await serverToken(app);
  const http = httpApp(app, operations, token);
  const commands = new Set<Promise<unknown>>();
  const answer = getRequestListener(
    (request) => {
      const response = Promise.resolve(http.fetch(request));
      if (request.method === "POST") commands.add(response);
      return response.finally(() => commands.delete(response));
    },
    { overrideGlobalObjects: false },
  );
  const server = createServer((request, response) => void answer(request, response));
  await bind(server, port);
  const url = `http://${ADDRESS}:${(server.address() as AddressInfo).port}`;
  return {
    url,
    token,
    link: `${url}/#token=${token}`,
    async close() {
      server.close();
      if (commands.size > 0) {
        await Promise.race([Promise.allSettled(commands), sleep(DRAIN_MS, null, { ref: false })]);
        // For their replies to be written.
        await sleep(50);
      }
      server.closeAllConnections();
    },
  };
}

async function bind(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, ADDRESS), "listening");
  } catch (error) {
    if (port === undefined) return bind(server, 0);
    const why = errorCode(error) === "EADDRINUSE" ? "is taken" : "cannot be listened on";
    const message = `Port ${port} ${why}.`;
    throw new InputError("port_unavailable", message, {
      remedies: [remedy("Give another, or 0 for any that is free", "repeat_with", { port: null })],
    });
  }
}
