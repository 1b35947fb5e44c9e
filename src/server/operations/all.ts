import type { Operation } from "../operation.ts";
import { FLEET } from "./fleet.ts";
import { QUEUE } from "./queue.ts";
import { READS } from "./read.ts";
import { STARTS } from "./start.ts";
import { STEERS } from "./steer.ts";

export const OPERATIONS: readonly Operation[] = [
  ...READS,
  ...STARTS,
  ...STEERS,
  ...QUEUE,
  ...FLEET,
];
