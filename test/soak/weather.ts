import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { write } from "../support/scratch.ts";

const WRITES = ["POST /pulls", "PUT /pulls/{pull_number}/merge", "POST /graphql"];
const READS = ["GET /pulls", "GET /pulls/{pull_number}", "GET /commits/{ref}/status"];

/** Each holds all agents up for 15 seconds, so these are spaced out. */
const OUTAGE = "outages of the provider";

const REFUSALS = [
  { status: 500, json: { message: "Server Error" } },
  { status: 403, json: { message: "secondary rate limit" }, headers: { "retry-after": "1" } },
];

/** Makes trouble every few seconds until the returned function is called, which counts it. */
export function startWeather({ machines, hub, disk, random }) {
  const pick = (all) => all[Math.floor(random() * all.length)];
  const aWhile = () => sleep(200 + random() * 1000);
  const during = async (path, make) => {
    make(path);
    await aWhile();
    rmSync(path);
  };
  const marker = (name) => join(pick(machines).s.dir, name);
  const hosted = machines.flatMap(({ repos }) => repos).filter(({ forge }) => forge);
  let nextOutage = 0;
  const troubles = {
    "full disks": () =>
      during(join(disk, "filler"), (path) =>
        spawnSync("sh", ["-c", 'cat /dev/zero > "$0"', path], { stdio: "ignore" }),
      ),
    "usage limits": () => during(marker("limited"), (path) => write(path, "")),
    // It lasts until a turn meets it.
    [OUTAGE]: () => {
      write(marker("overloaded"), "");
      nextOutage = Date.now() + 45_000;
    },
    "outages of the forge": async () => {
      hub.isDown = true;
      await aWhile().then(aWhile);
      hub.isDown = false;
    },
    "pushes to `main` by a colleague": () => pick(hosted).colleague("theirs.txt"),
    "refusals by the forge": () =>
      hub.trouble(pick([...WRITES, ...READS]), { instead: pick(REFUSALS), times: pick([1, 2, 5]) }),
    "lost replies": () => hub.trouble(pick(WRITES), { drop: true }),
    "lagging listings": () => {
      hub.lag = 2;
    },
  };
  const counts = Object.fromEntries(Object.keys(troubles).map((name) => [name, 0]));
  let calm = false;
  const blowing = (async () => {
    const untried = Object.keys(troubles);
    while (!calm) {
      const name = untried.pop() ?? pick(Object.keys(troubles));
      if (name === OUTAGE && Date.now() < nextOutage) continue;
      counts[name]++;
      await troubles[name]();
      await sleep(500 + random() * 2500);
    }
  })();
  return async () => {
    calm = true;
    await blowing;
    hub.calm();
    return counts;
  };
}
