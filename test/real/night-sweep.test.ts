import { join } from "node:path";
import { expect, test } from "vitest";
import { withQueue } from "../support/queue.ts";
import { lines, scratch } from "../support/scratch.ts";
import { SWEEPS_ALL } from "../support/sweep.ts";

// Its replies depend on the prompt alone, so a repeated turn gives the same result.
const agent = {
  breakdown: (t) => {
    const changes = ["a", "b"].map((key) => ({ key, request: `Add ${key}`, after: [] }));
    t.doc("breakdown.json", JSON.stringify({ changes }));
  },
  apply: (t) => {
    if (t.prompt.includes("resolving conflicts")) return t.write("shared.txt", "both\n");
    const name = /<request>\s*Add (\w+)/.exec(t.prompt)?.[1];
    if (name) t.write(name === "c" ? "c.txt" : "shared.txt", `${name}\n`);
  },
};

/** A process dies at every nth commit of the journal. With a smaller n, recovering would use them all up. */
const STRIDES = SWEEPS_ALL ? [11, 13, 17] : [17];

test.for(
  STRIDES.flatMap((stride) =>
    (SWEEPS_ALL ? ["before", "after"] : ["before"]).map((side) => [side, stride]),
  ),
)(
  "a night with a plan, attempts and a conflict comes to the same, though it is killed %s every %ith commit",
  { timeout: 900_000 },
  async ([side, stride]) => {
    const s = withQueue(scratch({ agent }));
    const log = join(s.dir, "faults.log");
    let kills = 0;
    /** Runs the command, and `again` after each death, until one comes to rest with no crash to blame. */
    async function outlive(first, again, nth = stride) {
      for (let args = first; ; args = await again()) {
        const env = { DROVER_FAULT: `commit.${side}#${nth}`, DROVER_FAULT_LOG: log };
        const { signal, json } = await s.start([...args, "--json"], { env }).done;
        kills += Number(signal === "SIGKILL");
        expect(kills, lines(log).at(-1)).toBeLessThan(300);
        const stops = [json, ...(json?.queue?.entries ?? []), ...(json?.queue?.goals ?? [])];
        if (!signal && !stops.some(({ reason }) => reason?.code === "crash_loop")) return json;
      }
    }
    const resumeGoal = async () => [
      "resume",
      (await s.run("ls")).runs.find(({ kind }) => kind === "goal").id,
    ];
    const { id } = await outlive(
      ["queue", "plan", "Share a file", "--quick", "--yes"],
      resumeGoal,
      Math.min(stride, 7),
    );
    await s.run("queue", "add", "Add c", "--quick", "--attempts", "2");
    const start = ["queue", "start", "--yes", "--parallel", "2", "--no-rehearse"];
    const ran = await outlive(start, () => start);

    const [a, b, c] = ran.queue.entries;
    expect([ran.status, ran.queue.goals, ran.queue.entries.length, b.after]).toEqual([
      "succeeded",
      [expect.objectContaining({ id, status: "succeeded" })],
      3,
      [a.id],
    ]);
    const shipped = ({ branch }, file) => [
      s.git("rev-list", "--count", `main..${branch}`),
      s.git("show", `${branch}:${file}`),
    ];
    expect([shipped(a, "shared.txt"), shipped(b, "shared.txt"), shipped(c, "c.txt")]).toEqual([
      ["1", "a"],
      ["2", "both"],
      ["1", "c"],
    ]);
    expect([s.git("status", "--porcelain"), kills > 100 / stride]).toEqual(["", true]);
  },
);
