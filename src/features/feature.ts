import type { Command } from "commander";
import type { Lazily } from "../cli/program/parts.ts";
import type { ShownKind } from "../cli/render/kind.ts";
import type { Operation } from "../operations/operation.ts";

/** A kind of run, with the commands and the operations that are its own. */
export interface Feature extends ShownKind {
  commands?(program: Command, run: Lazily): void;
  operations?(): Promise<readonly Operation[]>;
}
