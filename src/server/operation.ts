import { resolve } from "node:path";
import { z } from "zod";
import type { App } from "../app/app.ts";
import type { RunIndex } from "../app/run-index.ts";
import type { Wire } from "../client/wire.ts";
import { InputError } from "../kernel/errors.ts";

/** What every request of one server works with. */
export interface ServerContext {
  readonly app: App;
  readonly index: RunIndex;
}

/** One thing that can be asked of Drover. The routes, the OpenAPI document and the MCP tools all come from these. */
export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  /** The tool's name, and the operation's id. */
  readonly name: string;
  /** Such as `GET /runs/{id}`. Null for a tool alone. */
  readonly route: `${"GET" | "POST"} /${string}` | null;
  /** Said of a tool with no route. A route says it by its method. */
  readonly writes?: true;
  /** False for a route alone. */
  readonly tool?: false;
  readonly summary: string;
  /** The path's parameters, with the query or the body. */
  readonly input: Input;
  readonly output: Output;
  /** It ends, lands or lets through something, and that cannot be taken back. */
  readonly destructive?: true;
  /** What a person must agree to before an agent may do this for them, if anything. */
  caution?(context: ServerContext, input: z.output<Input>): Promise<string | null>;
  run(context: ServerContext, input: z.output<Input>): Promise<Wire<Output>>;
}

export function operation<Input extends z.ZodObject, Output extends z.ZodType>(
  it: Operation<Input, Output>,
): Operation {
  return it as Operation;
}

export const ofRun = { id: z.string().describe("A run's id, or the start of one") };

export const isRead = ({ route, writes }: Operation): boolean =>
  !(writes ?? route?.startsWith("POST"));

/** As `--repo` does for a command. */
export function at(app: App, repo: string | undefined): App {
  return { ...app, cwd: resolve(app.cwd, repo ?? ".") };
}

export function parse<Schema extends z.ZodType>(schema: Schema, given: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const problems = error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  const message = `${problems.join("; ")}. /api/openapi.json says what this takes.`;
  throw new InputError("invalid_request", message);
}
