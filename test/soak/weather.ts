import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { write } from "../support/scratch.ts";

const WRITES = ["POST /pulls", "PUT /pulls/{pull_number}/merge", "POST /graphql"];
const READS = ["GET /pulls", "GET /pulls/{pull_number}", "GET /commits/{ref}/status"];

const REFUSALS = [
  { status: 500, json: { message: "Server Error" } },
  { status: 403, json: { message: "secondary rate limit" }, headers: { "retry-after": "1" } },
];

/** Makes trouble every few seconds until the returned function is called, which counts it. */
export function startWeather({ s, hub, disk, random }) {
  const pick = (all) => all[Math.floor(random() * all.length)];
  const during = async (path, make) => {
    make(path);
    await sleep(200 + random() * 1000);
    rmSync(path);
  };
  const troubles = {
    "full disks": () =>
      during(join(disk, "filler"), (path) =>
        spawnSync("sh", ["-c", 'cat /dev/zero > "$0"', path], { stdio: "ignore" }),
      ),
    "usage limits": () => during(join(s.dir, "limited"), (path) => write(path, "")),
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
    while (!calm) {
      const name = pick(Object.keys(troubles));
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
