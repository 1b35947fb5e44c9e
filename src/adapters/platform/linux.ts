import { existsSync, readdirSync } from "node:fs";
import { which } from "../process/which.ts";
import { type Access, outsideIn, realPaths } from "./access.ts";
import { bubblewrap, bubblewrapGap } from "./bubblewrap.ts";
import { mountNamespace } from "./mounts.ts";
import { pidNamespace, shell, systemProgram } from "./namespace.ts";
import type { Platform } from "./platform.ts";
import { identify, isOutOfSight, processesWith, processOf } from "./proc.ts";
import { byPs } from "./ps.ts";
import { runToEnd } from "./run.ts";

export const linux: Platform = {
  ...{ identify, isOutOfSight, processesWith, pidNamespace },
  // A kernel can be built without these lists.
  processesUnder: (root) =>
    existsSync(`/proc/${root}/task/${root}/children`)
      ? processOf
      : byPs(runToEnd).processesUnder(root),

  hasNamespaces: true,
  sandboxGap(env, network) {
    const gap = bubblewrapGap(env);
    return gap && network && withoutBubblewrap([], env) ? null : gap;
  },
  confined(argv, { rules: own, network }, env) {
    // The command has a /tmp of its own, but can still read what it is pointed to in the real one.
    const text = [...argv, ...Object.values(env)].join("\n");
    const inTmp = text.includes("/tmp/") ? readdirSync("/tmp").map((name) => `/tmp/${name}`) : [];
    const named = inTmp.filter((path) => text.includes(path));
    const rules = [
      ...outsideIn([
        ["hidden", ["/tmp"]],
        ["read", named],
      ]),
      ...own,
    ];
    const prefix =
      (bubblewrapGap(env) && withoutBubblewrap(rules, env)) || bubblewrap(rules, network, env);
    return [...prefix, ...argv];
  },
  confinesProcesses: (env) => bubblewrapGap(env) === null,
  isolation(rules, env) {
    const unshare = env.DROVER_NO_NAMESPACE ? null : systemProgram("unshare", env);
    return (unshare && mountNamespace(unshare, rules, false)) || [];
  },
  refusal: /EROFS|Read-only file system/i,

  caches: { pnpm: [".local/share/pnpm/store"] },
  ignoresCase: false,
  serviceManager: "systemd",
  sleepInhibitor: () =>
    existsSync("/run/systemd/system")
      ? ["systemd-inhibit", "--what=idle:sleep", "--who=Drover", "--why=A run is under way"]
      : null,
  notification: (title, text) => [
    ...["notify-send", "--", title],
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
  ],
  copy: (from, to) => ["/bin/cp", "-a", "--reflink=auto", from, to],
  terminalSettings: (device) => ["/bin/stty", "-F", device, "-a"],
};

/** Other disks than those of the root and the home folder stay writable. */
function withoutBubblewrap(rules: readonly Access[], env: NodeJS.ProcessEnv): string[] | null {
  const unshare = env.DROVER_NO_NAMESPACE ? null : which("unshare", env);
  const readOnly = outsideIn([["read", realPaths(["/", "~/"], env)]]);
  const prefix = unshare && mountNamespace(unshare, [...readOnly, ...rules], true);
  return prefix ? [...prefix, ...shell('TMPDIR=/tmp exec "$@"')] : null;
}
