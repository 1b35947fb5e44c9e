import { createHmac, randomUUID } from "node:crypto";
import { readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toy } from "../generate/support.ts";
import { scratch, write } from "../support/scratch.ts";
import { GATED, served } from "../support/served.ts";

/** `fetch` would not send this Host, nor leave the dots in this path. */
function raw(url, path, { headers = {}, method = "GET", chunks = [] } = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { path, method, headers, agent: false }, (response) => {
      const isStream = response.headers["content-type"] === "text/event-stream";
      if (isStream) resolve([response.destroy().statusCode]);
      else
        response
          .toArray()
          .then((parts) => resolve([response.statusCode, JSON.parse(parts.join("")).error?.code]));
    }).on("error", reject);
    for (const chunk of chunks) sent.write(chunk);
    sent.end();
  });
}

const gated = () => scratch({ files: { "gated.dot": GATED } });

test("every route but the page needs the token, a loopback Host and no foreign Origin", async () => {
  const s = gated();
  const { url, token, call, api } = await served(s);
  const { id } = await api.start({ kind: "workflow", file: "gated.dot", dryRun: true });
  const { paths } = (await call("/api/openapi.json")).body;
  const routes = Object.entries(paths)
    .filter(([path]) => path !== "/webhook")
    .flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method, path.replace(/\{\w+\}/g, id)]),
    );
  expect(routes).toEqual(
    expect.arrayContaining([
      ["get", "/api/events"],
      ["get", `/api/runs/${id}/events`],
      ["post", "/api/runs"],
    ]),
  );

  const authorization = `Bearer ${token}`;
  for (const [method, path] of [...routes, ["get", "/api/openapi.json"], ["get", "/elsewhere"]]) {
    const ask = (headers) => raw(url, path, { method, headers });
    expect(
      [
        await ask({}),
        await ask({ authorization: `${authorization}x` }),
        await ask({ authorization, host: "localhost.example.test" }),
        await ask({ authorization, origin: "http://127.0.0.1:1" }),
        await ask({ authorization, origin: "null" }),
      ],
      path,
    ).toEqual([
      [401, "unauthorized"],
      [401, "unauthorized"],
      [403, "foreign_host"],
      [403, "foreign_origin"],
      [403, "foreign_origin"],
    ]);
  }
  expect(await raw(url, "/api/events", { headers: { authorization, origin: url } })).toEqual([200]);
  expect(await raw(url, "/", { headers: { host: "example.test" } })).toEqual([403, "foreign_host"]);

  const page = await fetch(url);
  expect([page.status, page.headers.get("content-security-policy")]).toEqual([
    200,
    expect.stringContaining("script-src 'self'"),
  ]);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(statSync(join(s.home, "server-token")).mode & 0o777).toBe(0o600);
  await expect(served(s, Number(new URL(url).port))).rejects.toMatchObject({
    code: "port_unavailable",
  });
});

test("bad input gets a 4xx that names its cause, and starts nothing", async () => {
  const s = gated();
  const { url, token, call, api } = await served(s);
  const { id } = await api.start({ kind: "workflow", file: "gated.dot", dryRun: true });
  const post = (body) => ({
    method: "POST",
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const cases = [
    ["/api/runs", post("{"), 400, "invalid_request"],
    ["/api/runs", post([]), 400, "invalid_request"],
    ["/api/runs", post({ kind: "change", text: "Do it", chek: "true" }), 400, "invalid_request"],
    ["/api/runs", post({ kind: "change", text: "Do\0it" }), 400, "invalid_request"],
    ["/api/runs", post({ kind: "change", text: " " }), 400, "empty_request"],
    ["/api/runs", post({ kind: "change", text: "Do it", repo: s.env.HOME }), 400, "no_repository"],
    ["/api/runs", post({ kind: "workflow", file: "none.dot" }), 400, "invalid_workflow"],
    ["/api/runs?limit=0", {}, 400, "invalid_request"],
    ["/api/runs?cursor=none", {}, 400, "bad_cursor"],
    ["/api/runs", { method: "DELETE" }, 404, "unknown_route"],
    ["/api/runs/none", {}, 404, "unknown_run"],
    [`/api/runs/${id}/steps/none`, {}, 404, "unknown_step"],
    [`/api/runs/${id}/answer`, post({ key: "none", option: "y" }), 409, "no_question"],
    [`/api/runs/${id}/merge`, post({ commit: "abc" }), 409, "not_shipped"],
    [`/api/runs/${id}/merge`, post({}), 400, "invalid_request"],
    ["/api/queue/merge", post({ commits: {} }), 400, "invalid_request"],
    [`/api/runs/${id}/log?before=3`, {}, 400, "bad_cursor"],
    ...["x", "-1.0", "9999.0", "1.3", "1.99999"].map((cursor) => [
      `/api/runs/${id}/events?cursor=${cursor}`,
      {},
      400,
      "bad_cursor",
    ]),
    ["/api/events", { headers: { "last-event-id": "1.short" } }, 400, "bad_cursor"],
    ["/api/events?cursor=0123456789ab.0", {}, 400, "bad_cursor"],
    ["/webhook", post({}), 404, "unknown_route"],
  ];
  for (const [path, init, status, code] of cases)
    expect(await call(path, init), path).toMatchObject({ status, body: { error: { code } } });

  const headers = { authorization: `Bearer ${token}` };
  const chunks = ["x".repeat(1_000_001)];
  for (const more of [{ "content-length": 1_000_001 }, {}])
    expect(
      await raw(url, "/api/runs", { method: "POST", headers: { ...headers, ...more }, chunks }),
    ).toEqual([413, "body_too_large"]);
  // A body that names no length is read like any other.
  const inParts = { method: "POST", headers, chunks: ['{"commit":', '"abc"}'] };
  expect(await raw(url, `/api/runs/${id}/merge`, inParts)).toEqual([409, "not_shipped"]);

  for (const name of [
    "../../server-token",
    "..%2F..%2Fserver-token",
    "%2Fetc%2Fpasswd",
    "constructor",
  ])
    expect((await raw(url, `/api/runs/${id}/files/${name}`, { headers }))[0], name).toBe(404);
  expect((await api.runs()).total).toBe(1);

  const log = join(s.home, "runs", id, "log.jsonl");
  expect(await (await api.file(id, "log")).text()).toBe(readFileSync(log, "utf8"));
  write(join(s.dir, "private"), "mine");
  rmSync(log);
  symlinkSync(join(s.dir, "private"), log);
  await expect(api.file(id, "log")).rejects.toMatchObject({ status: 404, code: "unknown_file" });
});

test("a signed delivery starts one run, however often and whenever it comes", async () => {
  const key = Buffer.from("a secret of the test's own making");
  const env = { DROVER_WEBHOOK_SECRET: `whsec_${key.toString("base64")}` };
  const s = toy({ env, files: { "gated.dot": GATED } });
  let server = await served(s);
  const deliver = async (
    request,
    { id = randomUUID(), ago = 0, signed = request, signedId = id } = {},
  ) => {
    const time = Math.floor(Date.now() / 1000) - ago;
    const mac = createHmac("sha256", key).update(`${signedId}.${time}.${JSON.stringify(signed)}`);
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": time,
      "webhook-signature": `v1,old v1,${mac.digest("base64")}`,
    };
    const response = await fetch(`${server.url}/webhook`, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
    });
    const body = await response.json();
    return [response.status, body.error?.code ?? body.id];
  };
  const workflow = { kind: "workflow", file: "gated.dot", dryRun: true };
  expect([
    await deliver(workflow, { signed: {} }),
    await deliver(workflow, { signedId: "another" }),
    await deliver(workflow, { ago: 600 }),
    await raw(server.url, "/webhook", { method: "POST" }),
  ]).toEqual(Array(4).fill([401, "bad_signature"]));

  const requests = [
    workflow,
    { kind: "generate", type: "toy", schema: "schema.yaml", noModel: true },
    { kind: "change", text: "Add a greeting", reviewIntake: true },
  ];
  const ids = [];
  for (const request of requests) {
    const twice = await Promise.all([1, 2].map(() => deliver(request, { id: request.kind })));
    const id = twice[0][1];
    expect(twice.toSorted()).toEqual([
      [200, id],
      [201, id],
    ]);
    ids.push(id);
  }
  await server.close();
  server = await served(s);
  expect(await deliver(workflow, { id: "workflow" })).toEqual([200, ids[0]]);
  expect(await deliver({ ...workflow, goal: "Other" }, { id: "workflow" })).toEqual([
    409,
    "key_reused",
  ]);

  const [, job, change] = await Promise.all(ids.map(server.rests));
  expect([
    (await server.api.runs()).total,
    job.status,
    change.reason.code,
    s.calls("intake").length,
  ]).toEqual([3, "succeeded", "intake_review", 1]);
  expect(s.calls("intake")[0].env).not.toHaveProperty("DROVER_WEBHOOK_SECRET");
  const zip = Buffer.from(await (await server.api.file(job.id, "archive")).arrayBuffer());
  expect(zip.equals(readFileSync(job.files.archive))).toBe(true);
  const { nodes } = await server.api.graph(job.id);
  expect(nodes.map(({ state }) => state)).toEqual(Array(6).fill("done"));
});
