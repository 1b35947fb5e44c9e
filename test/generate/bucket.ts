import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { vi } from "vitest";
import { ROOT, scratchDir, write } from "../support/scratch.ts";

export const toolchain = (...path) => join(ROOT, ".cache", "toolchains", ...path);

export const KEYS = {
  S3_ACCESS_KEY_ID: "dummy-key-id-4711",
  S3_SECRET_ACCESS_KEY: "dummy/secret+0815",
};

/** A Go server that lives for minutes can spend memory to spare the cores that the tests share. */
export const LAZY_GC = { GOGC: "400" };

const WEED = toolchain("seaweedfs", "bin", "weed");

async function listening(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

/** A real SeaweedFS on loopback, behind a proxy that records each upload. Null if it is not installed. */
export async function startBucket(finished) {
  if (!existsSync(WEED)) return null;
  const dir = scratchDir(finished, "drover-weed-");
  const credentials = [{ accessKey: KEYS.S3_ACCESS_KEY_ID, secretKey: KEYS.S3_SECRET_ACCESS_KEY }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  write(join(dir, "s3.json"), JSON.stringify({ identities }));
  mkdirSync(join(dir, "data"));

  const names = ["s3", "master", "volume", "filer"].flatMap((it) => [
    `${it}.port`,
    `${it}.port.grpc`,
  ]);
  const held = await Promise.all(names.map(() => listening()));
  const ports = held.map((server) => server.address().port);
  await Promise.all(held.map((server) => once(server.close(), "close")));
  const flags = [
    ...["-dir=data", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"],
    ...[
      "-master.volumeSizeLimitMB=64",
      "-volume.max=50",
      "-s3",
      "-s3.config=s3.json",
      "-s3.port.iceberg=0",
    ],
    ...names.map((name, index) => `-${name}=${ports[index]}`),
  ];
  const weed = spawn(WEED, ["server", ...flags], {
    cwd: dir,
    env: { HOME: dir, ...LAZY_GC },
    stdio: "ignore",
  });
  const exited = once(weed, "exit");
  finished(() => weed.kill("SIGKILL") && exited);

  const client = new AwsClient({
    accessKeyId: KEYS.S3_ACCESS_KEY_ID,
    secretAccessKey: KEYS.S3_SECRET_ACCESS_KEY,
    service: "s3",
    retries: 0,
  });
  const direct = `http://127.0.0.1:${ports[0]}/zips`;
  await vi.waitFor(
    async () => {
      await client.fetch(direct, { method: "PUT" });
      const { status } = await client.fetch(`${direct}/ready`, { method: "PUT", body: "yes" });
      if (status !== 200) throw new Error(`SeaweedFS answers ${status}`);
    },
    { timeout: 120_000, interval: 250 },
  );

  const puts = [];
  const proxy = await listening((incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const onward = request(
      { host: "127.0.0.1", port: ports[0], method, path, headers },
      (answer) => {
        if (method === "PUT" && answer.statusCode === 200) puts.push(path);
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      },
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  finished(() => proxy.close().closeAllConnections());
  return {
    storage: {
      endpoint: `http://127.0.0.1:${proxy.address().port}`,
      bucket: "zips",
      region: "auto",
      prefix: "new",
    },
    /** Past the proxy, for a test that counts no uploads. */
    direct: new URL(direct).origin,
    putsOf: (run) => puts.filter((path) => path.includes(run)),
    async keysOf(run) {
      const listing = await (await client.fetch(`${direct}?list-type=2`)).text();
      return listing.match(/(?<=<Key>)[^<]+/g).filter((key) => key.includes(run));
    },
  };
}
