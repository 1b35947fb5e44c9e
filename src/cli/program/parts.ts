import { Argument, Option } from "commander";
import { STAGES } from "../../machines/change/stages.ts";
import type { Invocation } from "../invocation.ts";

/** A command's work. Its arguments come in order, then its options, and it returns the exit code. */
type Handler = (invocation: Invocation, ...args: never[]) => Promise<number>;

/** Makes a command's action. Only what it needs is loaded, so that `--help` and `ls` start fast. */
export type Lazily = (load: () => Promise<Handler>) => (...args: unknown[]) => Promise<void>;

export const runId = (): Argument => new Argument("<run>", "a run's id, or the start of one");

export const until = (): Option =>
  new Option("--until <stage>", "stop once this stage is done").choices(STAGES);

export const lane = (name: string, other: string, help: string): Option =>
  new Option(`--${name}`, help).conflicts(other);

export const noWait = (): Option => new Option("--no-wait", "exit 3 rather than wait on a clock");
