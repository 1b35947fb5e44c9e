import type { World } from "../../../adapters/files/world.ts";
import { forChecks } from "../../../adapters/process/environment.ts";
import type { Confinement } from "../../../adapters/process/sandbox.ts";
import { filled } from "../../../adapters/process/variables.ts";
import type { Checkout } from "../../../adapters/workspace/checkout.ts";
import { sandboxOf } from "../../../steps/workspace.ts";
import type { Place } from "../machine/contracts.ts";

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
