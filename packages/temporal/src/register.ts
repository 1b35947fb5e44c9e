import { setTimeout as sleep } from "node:timers/promises";
import { type Client, type Connection, isGrpcServiceError } from "@temporalio/client";
import { errorMessage } from "../../../src/kernel/errors.ts";
import { ATTRIBUTES } from "./search.ts";

/** How each type is named on Temporal's command line, and numbered in its API. */
const TYPES = { KEYWORD: ["Keyword", 2], BOOL: ["Bool", 5], DATETIME: ["Datetime", 6] } as const;

/** A server learns of a new attribute when it next reads its namespaces. */
const KNOWN_WITHIN_MS = 30_000;

const GRPC = { invalidArgument: 3, alreadyExists: 6 };

/** Does work that needs Drover's search attributes, and adds them to a namespace that lacks them. */
export async function withAttributes<T>(client: Client, work: () => Promise<T>): Promise<T> {
  let deadline: number | null = null;
  for (; ; await sleep(250)) {
    try {
      return await work();
    } catch (error) {
      if (!lacksAttribute(error) || Date.now() > (deadline ?? Infinity)) throw error;
      if (deadline === null) await register(client);
      deadline ??= Date.now() + KNOWN_WITHIN_MS;
    }
  }
}

function lacksAttribute(error: unknown): boolean {
  if (!isGrpcServiceError(error)) return error instanceof Error && lacksAttribute(error.cause);
  const isNamed = ATTRIBUTES.some(({ name }) => error.details.includes(name));
  return error.code === GRPC.invalidArgument && isNamed;
}

async function register({ connection, options: { namespace } }: Client): Promise<void> {
  const searchAttributes = Object.fromEntries(ATTRIBUTES.map((it) => [it.name, TYPES[it.type][1]]));
  try {
    await (connection as Connection).operatorService.addSearchAttributes({
      namespace,
      searchAttributes,
    });
  } catch (error) {
    if (isGrpcServiceError(error) && error.code === GRPC.alreadyExists) return;
    const wanted = ATTRIBUTES.map(({ name, type }) => `${name} (${TYPES[type][0]})`).join(", ");
    throw new Error(
      `the namespace needs the search attributes ${wanted}, which its administrator can add. Drover could not: ${errorMessage(error)}`,
    );
  }
}
