import type { Carried } from "../protocol.ts";
import { RunHost } from "./run-host.ts";

export { resource } from "./resource.ts";
export { tally } from "./tally.ts";

/** Hosts a run of any machine. It stays open after the run ends, because an ended run takes commands. */
export function run(carried: Carried): Promise<never> {
  return new RunHost(carried).live();
}
