import { change } from "./change/kind.ts";
import type { Feature } from "./feature.ts";
import { fleet } from "./fleet/kind.ts";
import { generate } from "./generate/kind.ts";
import { goal } from "./goal/kind.ts";
import { loop } from "./loop/kind.ts";
import { proof } from "./proof/kind.ts";
import { queue } from "./queue/kind.ts";
import { schedule } from "./schedule/kind.ts";
import { workflow } from "./workflow/kind.ts";

/** Every kind of run, in the order in which `--help` lists their commands. */
export const KINDS: readonly Feature[] = [
  change,
  proof,
  queue,
  goal,
  schedule,
  fleet,
  workflow,
  loop,
  generate,
];
