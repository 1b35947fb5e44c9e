import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { instantAgent } from "./agent.ts";
import { DROVER, inTurn, median, ratio, Sandpit, table, timedMs } from "./measure.ts";

const ROUNDS = 5;

export const GREET = "echo hello > greeting.txt";

const CHECK = "test -e 0/0.txt";

/**
 * What any tool must run to give the same guarantees: a worktree, a check of the base and of the
 * change in fresh checkouts, a reviewer's checkout, a snapshot after each turn, and the commit.
 */
const NEEDED = `work=$HOME/work-$$
fresh() { git worktree add -q --detach "$work-fresh" "$1"; (cd "$work-fresh"; eval "$2"); git worktree remove --force "$work-fresh"; }
snapshot() { git add -A; at=$(git commit-tree -p HEAD -m Snapshot "$(git write-tree)"); git update-ref refs/needed $at; }
git worktree add -q -b needed-$$ "$work"; cd "$work"
fresh HEAD '${CHECK}'
snapshot; snapshot; echo hello > greeting.txt; snapshot
fresh $at '${CHECK}'
fresh $at 'git diff HEAD^ > /dev/null'
git commit -qm Greet`;

export function project(files: number, command = instantAgent(GREET)): Sandpit {
  const paths = Array.from({ length: files }, (_, n) => `${Math.floor(n / 50)}/${n % 50}.txt`);
  const text = (): string => randomBytes(2048).toString("hex");
  const pit = new Sandpit(Object.fromEntries(paths.map((path) => [path, text()])));
  const providers = { instant: { command } };
  const proof = { strength_budget: "0s" };
  const config = { check: CHECK, agent: { session: "instant" }, providers, proof };
  pit.write("home/config.yaml", JSON.stringify(config));
  return pit;
}

export function change(pit: Sandpit, ...words: string[]): void {
  const run = JSON.parse(pit.node([DROVER, "do", ...words, "--json"])) as {
    change: { proof: { verdict: string } };
  };
  if (run.change.proof.verdict !== "proven") throw new Error("the change was not proved");
}

/** A whole light change with an instant agent, beside the commands that it cannot do without. */
export function changes(): void {
  const rows = [2000, 20_000].map((files) => {
    const pit = project(files);
    const { needed, drover } = inTurn(files > 2000 ? 3 : ROUNDS, {
      needed: () => timedMs(() => pit.sh(NEEDED)),
      drover: () => {
        // Otherwise the base's check would be remembered.
        rmSync(join(pit.env.DROVER_HOME, "cache"), { recursive: true, force: true });
        return timedMs(() => change(pit, "Add a greeting", "--light"));
      },
    });
    const [floor, ms] = [median(needed), median(drover)];
    return [files, floor, ms, ratio(ms, floor)];
  });
  table(["Files", "Needed commands, ms", "Drover, ms", "Drover ÷ needed"], rows);
}
