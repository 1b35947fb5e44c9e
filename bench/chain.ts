import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { instantAgent } from "./agent.ts";
import { DROVER, median, ratio, Sandpit, table } from "./measure.ts";

const ENTRIES = Number(process.env.ENTRIES ?? 200);
const SAMPLE = Math.floor(ENTRIES / 10);

/**
 * Each author notes how many git calls there have been, and the time.
 * The third also moves main, after which no change's commit stands on the base as it is.
 */
const APPLY = `n=$(ls | wc -l); echo $n > $n.txt
echo "$(wc -c < "$HOME/calls") $(date +%s%3N)" >> "$HOME/marks"
if [ $n = 3 ]; then (cd "$HOME/repo" && echo more >> README.md && "$(cat "$HOME/git")" commit -qam More); fi`;

/** A queue in which each entry follows the one before, from its start to its end. It needs GNU date. */
export function chain(): void {
  const pit = new Sandpit();
  const git = pit.sh("command -v git").trim();
  pit.write("git", git);
  chmodSync(
    pit.write("bin/git", `#!/bin/sh\nprintf . >> "${pit.dir}/calls"\nexec "${git}" "$@"\n`),
    0o755,
  );
  pit.env.PATH = `${join(pit.dir, "bin")}:${pit.env.PATH}`;
  const changes = Array.from({ length: ENTRIES }, (_, n) => ({
    ...{ key: `c${n}`, request: `Add file ${n}` },
    after: n > 0 ? [`c${n - 1}`] : [],
  }));
  const plan = pit.write("plan.json", JSON.stringify({ changes }));
  const planning = `[ $DROVER_STEP = breakdown ] && cp "${plan}" "$DROVER_DIR/breakdown.json"`;
  const command = ["sh", "-c", `${planning}\n${instantAgent(APPLY).at(-1)}`];
  const config = {
    check: "true",
    agent: { session: "instant" },
    providers: { instant: { command } },
  };
  pit.write("home/config.yaml", JSON.stringify(config));
  pit.node([DROVER, "queue", "plan", "Add many files", "--quick", "--yes"]);
  pit.node([DROVER, "queue", "start", "--yes"]);

  const marks = readFileSync(join(pit.dir, "marks"), "utf8").trim().split("\n");
  const totals = marks.map((line) => {
    const [calls = 0, ms = 0] = line.split(/ +/).map(Number);
    return { calls, ms };
  });
  const each = (of: "calls" | "ms"): number[] =>
    totals.slice(1).map((it, n) => it[of] - (totals[n]?.[of] ?? 0));
  const row = (name: string, all: number[]): (string | number)[] => {
    const [first, last] = [median(all.slice(0, SAMPLE)), median(all.slice(-SAMPLE))];
    return [name, first, last, ratio(last, first)];
  };
  table(
    [
      `Each of ${marks.length} entries`,
      `The first ${SAMPLE}`,
      `The last ${SAMPLE}`,
      "Last ÷ first",
    ],
    [row("Git calls", each("calls")), row("Time, ms", each("ms"))],
  );
}
