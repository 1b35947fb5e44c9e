import { DROVER, inTurn, median, ratio, Sandpit, timedMs } from "./measure.ts";

const STARTS = 31;

export function start(): void {
  const pit = new Sandpit();
  const { bare, help } = inTurn(STARTS, {
    bare: () => pit.bareStartMs(),
    help: () => timedMs(() => pit.node([DROVER, "--help"])),
  });
  const [ms, bareMs] = [median(help), median(bare)];
  console.log(
    `--help takes ${ms.toFixed(0)} ms, ${ratio(ms, bareMs)} bare Node starts of ${bareMs.toFixed(0)} ms.\n`,
  );
}
