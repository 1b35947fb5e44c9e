import { createReadStream } from "node:fs";
import { extname, join } from "node:path";
import { Readable } from "node:stream";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { App } from "../app/app.ts";
import { findRun } from "../app/runs.ts";
import { findFile } from "../app/views/files.ts";
import { viewRun } from "../app/views/run.ts";
import * as requests from "../client/requests.ts";
import { InputError, invariant } from "../kernel/errors.ts";
import { type Endpoint, isRead } from "../operations/table.ts";
import { failure } from "./failure.ts";
import { requireLoopback, requireOwnOrigin, requireToken } from "./guard.ts";
import { openApi } from "./openapi.ts";
import { PAGE_POLICY, servePage } from "./page.ts";
import { Receipts } from "./receipts.ts";
import { bodyWithAttachments, bytesOf, cursorOf, objectIn, parse, queryOf } from "./request.ts";
import { runSource } from "./streams/run.ts";
import { runsSource } from "./streams/runs.ts";
import { eventStream } from "./streams/sse.ts";
import { Trail } from "./streams/trail.ts";
import { verifyDelivery, webhookKey } from "./webhook.ts";

export function httpApp(app: App, operations: readonly Endpoint[], token: string): Hono {
  const key = webhookKey(app.env);
  const trail = new Trail(join(app.home.cache, "cursors"));
  const receipts = new Receipts(app);
  const http = new Hono();

  http.onError((error) => {
    if (app.env.DROVER_DEBUG) console.error(error);
    return failure(error);
  });
  http.notFound(() =>
    failure(
      new InputError("unknown_route", "There is no such route. /api/openapi.json lists them."),
    ),
  );
  http.use(
    secureHeaders({
      strictTransportSecurity: false,
      contentSecurityPolicy: PAGE_POLICY,
    }),
    async (context, next) => {
      await next();
      context.res.headers.set("cache-control", "no-store");
    },
    requireOwnOrigin,
  );

  const start = async (body: unknown, once: string | undefined): Promise<Response> => {
    const request = parse(requests.start, body);
    const starts = operations.find((it) => it.starts?.kind === request.kind)?.starts;
    invariant(starts, `an operation starts a ${request.kind}`);
    const { run, isNew } = await starts.begin(app, request, once);
    return Response.json(run, { status: isNew ? 201 : 200 });
  };
  // It comes through a tunnel or a proxy, under their name, and its signature stands for the token.
  http.post("/webhook", async ({ req }) => {
    const body = await bytesOf(req);
    const delivery = verifyDelivery(key, req, body);
    return start(objectIn(body), `webhook:${delivery}`);
  });

  http.use(requireLoopback);
  http.use(servePage());

  http.use(requireToken(token));
  http.get("/api/openapi.json", () => Response.json(openApi(operations)));
  http.post("/api/runs", async ({ req }) => {
    const once = req.header("idempotency-key");
    const request = parse(requests.start, await bodyWithAttachments(req));
    return receipts.once(once, {
      request: ["start_run", request],
      isRepeatable: true,
      work: () => start(request, once ? `request:${once}` : undefined),
    });
  });
  http.get("/api/events", async ({ req }) =>
    eventStream(await runsSource(app, trail, cursorOf(req))),
  );
  http.get("/api/runs/:id/events", async ({ req }) =>
    eventStream(await runSource(app, await findRun(app, req.param("id")), cursorOf(req))),
  );
  http.get("/api/runs/:id/files/:name{.+}", async ({ req }) => {
    const run = await viewRun(app, await findRun(app, req.param("id")));
    const path = await findFile(app, run, req.param("name"));
    const type = extname(path) === ".zip" ? "application/zip" : "text/plain; charset=utf-8";
    const headers = { "content-type": type, "content-disposition": "attachment" };
    return new Response(Readable.toWeb(createReadStream(path)) as ReadableStream, { headers });
  });
  for (const operation of operations) {
    const [method, path] = operation.route?.split(" ") ?? [];
    if (!method || !path) continue;
    http.on(method, `/api${path.replace(/\{(\w+)\}/g, ":$1")}`, async ({ req }) => {
      const given = isRead(operation)
        ? queryOf(req, operation.input)
        : "attachments" in operation.input.shape
          ? await bodyWithAttachments(req)
          : objectIn(await bytesOf(req));
      const input = parse(operation.input, { ...given, ...req.param() });
      const reply = await receipts.once(isRead(operation) ? "" : req.header("idempotency-key"), {
        request: [operation.name, input],
        work: (performed) => operation.respond(app, input, performed),
      });
      return Response.json(reply);
    });
  }
  return http;
}
