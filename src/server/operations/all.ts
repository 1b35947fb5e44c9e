import { FLEET } from "../../features/fleet/operations.ts";
import { QUEUE } from "../../features/queue/operations.ts";
import type { Operation } from "../operation.ts";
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
