import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DROVER_IDENTITY } from "../src/adapters/git/git.ts";
import { toConfig } from "../src/app/config/load.ts";
import { DEFAULTS } from "../src/app/config/schema.ts";
import { openApp } from "../src/app/open.ts";
import { KINDS } from "../src/features/all.ts";
import { declare } from "../src/features/loop/load.ts";
import type { LoopEvent } from "../src/features/loop/machine/events.ts";
import { startLoop } from "../src/features/loop/start.ts";
import { invariant } from "../src/kernel/errors.ts";

// A loop of 1,000 rounds on the real host, with real git and real processes. The agent is a script.

const HUNDREDS = 10;

const WORK = '"paths": ["count.txt"], "verify": "test -s count.txt"';

const AGENT = `case $DROVER_STEP:$(cat) in
supervisor:*) echo '{"directives": {"summary": "Go on.", "issue": [{"kind": "plan", "action": "Count", "reason": "More", ${WORK}}]}}'; exit;;
*"This is a convergence"*) echo '{"ledger": {"summary": "None.", "nothing_to_remove": "It is one line."}}'; exit;;
*"Plan, and edit nothing"*) ;;
*) read n < count.txt; echo $((n + 1)) > count.txt;;
esac
echo '{"ledger": {"summary": "Counted.", "next": {"item": "Count", ${WORK}}}}'`;

const dir = realpathSync(mkdtempSync(join(tmpdir(), "drover-bench-")));
const env = {
  PATH: process.env.PATH,
  HOME: dir,
  DROVER_HOME: join(dir, "home"),
  ...DROVER_IDENTITY,
};
const unbounded = { turns: 100_000 };
const settings = {
  providers: { scripted: { command: ["sh", "-c", AGENT] } },
  sandbox: { checks: false },
  budget: { run: unbounded, day: unbounded },
};
const config = toConfig([DEFAULTS, settings].map((tree) => ({ source: "bench", tree })));

interface Hundred {
  readonly msPerRound: number;
  readonly promptBytes: number;
  readonly lines: number;
}

/** Starts a loop whose cap is 100 rounds. Each call of the result runs it for a hundred more. */
async function begin(name: string): Promise<() => Promise<Hundred>> {
  const cwd = join(dir, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "count.txt"), "0\n");
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    execFileSync("git", args, { cwd, env });
  const app = openApp({ kinds: KINDS, cwd, env });
  const nodes = {
    executor: { activation: { every: "0s" } },
    supervisor: { activation: { every: "5s" } },
  };
  const { definition } = await declare(
    { goal: "Count", rows: { done: "test -e done" }, nodes },
    { root: cwd, dir: cwd },
  );
  invariant(definition, "the loop is valid");
  const { id, params } = await startLoop(
    app,
    { definition, warnings: [], typed: false },
    {},
    config,
  );

  return async () => {
    const prompts: number[] = [];
    let [rounds, lines, executor] = [0, 0, ""];
    const stop = app.engine.subscribe((notice) => {
      for (const event of notice.type === "events" ? (notice.events as LoopEvent[]) : []) {
        if (event.type === "round.ended" && event.round.outcome === "closed") rounds++;
        if (event.type === "step.began" && event.name === "executor") executor = event.key;
        if (event.type === "turn.began" && event.path === executor)
          prompts.push(statSync(app.world.blobs.path(event.prompt)).size);
        for (const file of event.type === "files.written" ? Object.keys(event.written.hashes) : [])
          lines = Math.max(
            lines,
            readFileSync(join(params.filesDir, file), "utf8").split("\n").length,
          );
      }
    });
    const began = performance.now();
    await app.engine.drive(id, { command: { type: "resume" } });
    stop();
    invariant(
      rounds === 100,
      `${rounds} rounds closed: ${(await app.engine.view(id)).summary.reason?.message}`,
    );
    const promptBytes = prompts.reduce((sum, size) => sum + size) / prompts.length;
    return { msPerRound: (performance.now() - began) / rounds, promptBytes, lines };
  };
}

function print(label: string, { msPerRound, promptBytes, lines }: Hundred): void {
  console.log(`| ${label} | ${msPerRound.toFixed(0)} | ${promptBytes.toFixed(0)} | ${lines} |`);
}

console.log("| Rounds | ms a round | Prompt bytes | Longest live file, lines |\n|---|---|---|---|");
const [old, young] = [await begin("old"), await begin("young")];
for (let hundred = 0; hundred < HUNDREDS - 1; hundred++) {
  const [measured] = await Promise.all([old(), hundred === 0 && young()]);
  print(`${hundred * 100 + 1}-${hundred * 100 + 100}`, measured);
}
// The two run side by side, so that a change in the machine's load meets both.
const [last, second] = await Promise.all([old(), young()]);
print("The last hundred, beside the next", last);
print("The second hundred of another loop", second);
const ratio = (figure: keyof Hundred): string => (last[figure] / second[figure]).toFixed(2);
console.log(
  `\nLast ÷ second: ${ratio("msPerRound")} in time, ${ratio("promptBytes")} in prompt size.`,
);
rmSync(dir, { recursive: true });
