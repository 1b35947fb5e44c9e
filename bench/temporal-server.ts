import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { packageFile } from "../src/adapters/files/package-file.ts";
import { freePort } from "../src/adapters/process/port.ts";

export const TEMPORAL = packageFile(".cache", "toolchains", "temporal", "bin", "temporal");

/** As it comes, the server hands out only ten tasks a second. */
const TUNED = {
  "frontend.enableServerVersionCheck": false,
  "history.transferProcessorMaxPollRPS": 2000,
  "history.timerProcessorMaxPollRPS": 2000,
  "history.visibilityProcessorMaxPollRPS": 2000,
  "frontend.namespaceRPS.visibility": 2000,
  "matching.numTaskqueueReadPartitions": 1,
  "matching.numTaskqueueWritePartitions": 1,
};

export interface TemporalServer {
  readonly address: string;
  readonly pid: number;
  stop(): Promise<unknown>;
}

/** A development server on loopback that keeps its data in memory. Null if it is not installed. */
export async function startTemporal(
  home: string,
  settings: Readonly<Record<string, number>> = {},
  variables: NodeJS.ProcessEnv = {},
): Promise<TemporalServer | null> {
  if (!existsSync(TEMPORAL)) return null;
  const port = await freePort();
  const values = Object.entries({ ...TUNED, ...settings });
  const args = [
    ...["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", String(port)],
    ...values.flatMap(([name, value]) => ["--dynamic-config-value", `${name}=${value}`]),
  ];
  const env = { HOME: home, TEMPORAL_VERSION_CHECK_DISABLED: "1", ...variables };
  const server = spawn(TEMPORAL, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  await Promise.race([once(server.stdout, "data"), exited]);
  if (server.exitCode !== null) throw new Error(`Temporal exited ${server.exitCode}`);
  server.stdout.resume();
  return {
    address: `127.0.0.1:${port}`,
    pid: server.pid ?? 0,
    stop() {
      server.kill("SIGKILL");
      return exited;
    },
  };
}
