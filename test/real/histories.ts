import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { ROOT } from "../support/scratch.ts";

export const TEMPORAL_PACKAGE = join(ROOT, "packages", "temporal");

export const sdk = (name) =>
  createRequire(join(TEMPORAL_PACKAGE, "package.json"))(`@temporalio/${name}`);

/** Payloads are kept as text, so that they compress, and so that this machine's names can go. */
const PAYLOAD = /^(data|encoding)$/;

export const withPayloads = (json, from, to) =>
  JSON.parse(json, (key, value) =>
    PAYLOAD.test(key) && typeof value === "string" ? Buffer.from(value, from).toString(to) : value,
  );

/** Writes every history that a server has, as a fixture for `temporal-package.test.ts`. */
export async function storeHistories(address, file) {
  const { Client, Connection } = sdk("client");
  const { historyToJSON } = sdk("common/lib/proto-utils");
  const connection = await Connection.connect({ address });
  const stored = [];
  for await (const it of new Client({ connection }).workflow.list().intoHistories()) {
    const history = withPayloads(historyToJSON(it.history), "base64", "latin1");
    stored.push({ workflowId: it.workflowId, history });
  }
  await connection.close();
  const text = JSON.stringify(stored)
    .replaceAll(ROOT, "/drover/")
    .replaceAll(process.execPath, "/node")
    .replace(new RegExp(`${tmpdir()}/drover.s.test-`, "g"), "/scratch/")
    .replace(new RegExp(`(?<=["@ /])${hostname()}(?=["\\\\-])`, "g"), "host");
  writeFileSync(file, brotliCompressSync(text));
}
