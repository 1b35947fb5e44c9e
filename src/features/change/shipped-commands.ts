import { commandOf } from "../../cli/render/commands.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Publication } from "../../steps/ship.ts";

/** A run's JSON promises shell commands in `shipped`. These are for when git's own will not do. */
export const droverCommands = (id: string): Pick<Publication, "look" | "merge"> => ({
  look: commandOf(remedy("Read it", "get_diff", { id })),
  merge: commandOf(remedy("Merge it", "merge_change", { id })),
});
