import { Argument, InvalidArgumentError, Option } from "commander";
import { STAGES } from "../../features/change/machine/stages.ts";
import { MERGE_METHODS } from "../../steps/forge.ts";
import type { Invocation } from "../invocation.ts";

interface Access {
  readonly forAgents?: true;
}

/** A command's work. Its arguments come in order, then its options, and it returns the exit code. */
export type Handler = ((invocation: Invocation, ...args: never[]) => Promise<number>) & Access;

/** Makes a command's action. Only what it needs is loaded, so that `--help` and `ls` start fast. */
export type Lazily = (
  load: () => Promise<Handler>,
  access?: Access,
) => (...args: unknown[]) => Promise<void>;

/** Opens a command that has no operation to Drover's own agents. Where there is one, it decides. */
export const FOR_AGENTS: Access = { forAgents: true };

export const runId = (): Argument => new Argument("<run>", "a run's id, or the start of one");

export const until = (): Option =>
  new Option("--until <stage>", "stop once this stage is done").choices(STAGES);

export const mergeMethod = (): Option =>
  new Option("--method <method>", "how to merge, in place of forge.merge_method").choices(
    MERGE_METHODS,
  );

export const allowUnchecked = (): Option =>
  new Option("--allow-unchecked", "merge work that no check covers");

export const lane = (name: string, other: string, help: string): Option =>
  new Option(`--${name}`, help).conflicts(other);

export const noWait = (): Option => new Option("--no-wait", "exit 3 rather than wait on a clock");

/** One that can be given several times. */
export const repeated = (flags: string, help: string): Option =>
  new Option(flags, help).argParser((text, earlier: string[] = []) => [...earlier, text]);

export const ids = (flags: string, help: string): Option =>
  new Option(flags, help).argParser((text, earlier: string[] = []) => [
    ...earlier,
    ...text.split(",").map((id) => id.trim()),
  ]);

export const socket = (): Option =>
  new Option("--tmux-socket <path>", "the tmux server (default: the one that you are in)");

export function atLeastOne(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, of 1 or more.");
}
