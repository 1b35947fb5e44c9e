import type { Feature } from "../../features/feature.ts";
import type { Operation } from "../operation.ts";
import { OVERVIEW } from "./overview.ts";
import { READS } from "./read.ts";
import { STEERS } from "./steer.ts";

/** The one table behind the routes, the OpenAPI document and the MCP tools. */
export async function allOperations(kinds: readonly Feature[]): Promise<Operation[]> {
  const own = await Promise.all(kinds.map((kind) => kind.operations?.() ?? []));
  return [OVERVIEW, ...READS, ...STEERS, ...own.flat()];
}
