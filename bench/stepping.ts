import { randomBytes } from "node:crypto";

// What Drover's stepper and its peers' have in common.

export interface Measured {
  readonly stepsPerSecond: number;
  readonly bytesPerStep: number;
  readonly peakMb: number;
  /** With many runs: how far the slowest had got when the first finished, from 0 to 1. */
  readonly slowest?: number;
}

export const payload = (): string => randomBytes(100).toString("hex");

/** Times `work`, which takes `steps` steps, and prints a `Measured`. Start-up is not counted. */
export async function report(
  steps: number,
  work: () => Promise<unknown>,
  finish: () => Promise<{ bytes: number; slowest?: number }>,
): Promise<void> {
  const began = performance.now();
  await work();
  const seconds = (performance.now() - began) / 1000;
  const peakMb = process.resourceUsage().maxRSS / 1024;
  const { bytes, ...rest } = await finish();
  const measured: Measured = {
    ...{ stepsPerSecond: steps / seconds, bytesPerStep: bytes / steps, peakMb },
    ...rest,
  };
  console.log(JSON.stringify(measured));
}
