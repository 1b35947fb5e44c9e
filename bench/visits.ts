import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DROVER, inTurn, median, ratio, Sandpit, table, timedMs } from "./measure.ts";
import { bareSteps, typical } from "./steps.ts";

const ROUNDS = 3;
const RESUMES = 9;

/** Each visit waits on a timer that is already due, so it is committed before the next begins. */
const graph = (visits: number): string => `digraph Visits {
  start [shape=Mdiamond]  exit [shape=Msquare]  gate [shape=hexagon]
  tick [shape=insulator, duration="0s", max_visits=${visits}]
  start -> tick  tick -> tick [condition="internal.node_visit_count < ${visits}"]
  tick -> gate -> exit
}`;

const PEAK = `process.on("exit", () => console.log(process.resourceUsage().maxRSS / 1024))`;

/** A workflow that loops, through `drover run`. Start-up, the worktree and the log are all counted. */
export function visits(): void {
  const pit = new Sandpit();
  const home = pit.env.DROVER_HOME;
  let id = "";
  const run = (count: number) => (): { rate: number; bytes: number; peakMb: number } => {
    rmSync(home, { recursive: true, force: true });
    const args = ["--require", pit.write("peak.cjs", PEAK), DROVER, "run", "--json"];
    const file = pit.write("visits.dot", graph(count));
    let printed: string[] = [];
    const ms = timedMs(() => {
      printed = pit
        .node([...args, file], 3)
        .trimEnd()
        .split("\n");
    });
    const peakMb = Number(printed.pop());
    const view = JSON.parse(printed.join("\n")) as { id: string; steps: { visit: number }[] };
    if (!view.steps.some(({ visit }) => visit === count)) throw new Error("it stopped early");
    id = view.id;
    const stored = [
      ...readdirSync(home).filter((it) => /^journal/.test(it)),
      `runs/${id}/log.jsonl`,
    ];
    const bytes = stored.reduce((sum, name) => sum + statSync(join(home, name)).size, 0);
    return { rate: (1000 * count) / ms, bytes: bytes / count, peakMb };
  };
  const bare = bareSteps(pit, 10_000);
  const rounds = Array.from({ length: ROUNDS }, () => ({ bare: bare(), short: run(10_000)() }));
  const floor = typical(
    rounds.map((it) => it.bare),
    "stepsPerSecond",
  );
  const sizes = { "10,000": rounds.map((it) => it.short), "100,000": [run(100_000)()] };
  table(
    ["Visits", "Visits/s", "÷ bare SQLite", "Bytes a visit", "Peak MB"],
    Object.entries(sizes).map(([size, runs]) => {
      const of = (figure: keyof (typeof runs)[0]): number => median(runs.map((it) => it[figure]));
      return [size, of("rate"), ratio(of("rate"), floor), of("bytes"), of("peakMb")];
    }),
  );

  const { start, resume } = inTurn(RESUMES, {
    start: () => pit.bareStartMs(),
    resume: () => timedMs(() => pit.node([DROVER, "resume", id, "--json"], 3)),
  });
  const [ms, startMs] = [median(resume), median(start)];
  console.log(
    `Resuming after 100,000 visits takes ${ms.toFixed(0)} ms, ${ratio(ms, startMs)} bare Node starts.\n`,
  );
}
