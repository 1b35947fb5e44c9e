import type { Place } from "../../machines/workflow/contracts.ts";
import { sandboxOf } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { forChecks } from "../process/environment.ts";
import type { Confinement } from "../process/sandbox.ts";
import { filled } from "../process/variables.ts";
import type { Checkout } from "../workspace/checkout.ts";

/**
 * Scripts and hooks run what an agent wrote, so they get a check's sandbox and variables. The
 * workflow's own variables are added, and may name a token, since the user has approved those.
 */
export async function confinedIn(
  world: World,
  worktree: Checkout,
  { furnishing, documentsDir, env }: Place,
  readOnly: readonly string[] = [],
): Promise<{ env: NodeJS.ProcessEnv; sandbox: Confinement | null }> {
  return {
    env: { ...forChecks(world.env, furnishing.passEnv), ...filled(env, world.env) },
    sandbox: await worktree.confinement(sandboxOf(furnishing), {
      folders: [documentsDir],
      readOnly,
    }),
  };
}
