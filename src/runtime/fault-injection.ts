import { appendFileSync } from "node:fs";
import type { FaultPoint } from "../kernel/fault-points.ts";

export type FaultHook = (name: FaultPoint, detail: string) => void;

/**
 * `DROVER_FAULT=commit.before#3` kills this process the third time it reaches that point.
 * `DROVER_FAULT_LOG` names a file that lists each point reached, in that form.
 */
export function faultHook(env: NodeJS.ProcessEnv): FaultHook {
  const { DROVER_FAULT: target, DROVER_FAULT_LOG: log } = env;
  if (!target && !log) return () => {};
  const counts = new Map<FaultPoint, number>();
  return (name, detail) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    if (log) appendFileSync(log, `${name}#${count} ${detail}\n`);
    if (target === `${name}#${count}`) process.kill(process.pid, "SIGKILL");
  };
}
