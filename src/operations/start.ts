import type { z } from "zod";
import type { App } from "../app/app.ts";
import { carry } from "../app/background/start.ts";
import { startOnce } from "../app/start-once.ts";
import { type Standing, viewStanding } from "../app/views/standing.ts";
import type * as replies from "../client/replies.ts";
import { needsRunner } from "../kernel/engine.ts";
import { at, type Description, type Operation } from "./operation.ts";

type InRepo = z.ZodObject<{ repo: z.ZodOptional<z.ZodString> }>;

/** For a start that must happen once, however often it is asked for. */
interface Once {
  readonly id: string;
  readonly key: string;
}

/** Over HTTP every kind starts by one route, `POST /runs`. An agent chooses better among a tool for each. */
export interface Starts {
  readonly kind: string;
  /** With a key, a request that is sent again finds its run. */
  begin(app: App, request: object, key?: string): Promise<{ run: Standing; isNew: boolean }>;
}

/** An operation that stores a new run. The server then gives that to a background runner. */
export function starting<Request extends InRepo, Input, Result extends { readonly id: string }>(
  kind: string,
  {
    inputOf,
    ...it
  }: Pick<Description<Request, never>, "name" | "summary" | "input"> & {
    run(app: App, input: Input): Promise<Result>;
    inputOf(request: z.output<Request>, app: App, once?: Once): Input;
  },
): Operation<Request, typeof replies.Standing, Input, Result> & { readonly starts: Starts } {
  async function begin(
    server: App,
    request: z.output<Request>,
    key?: string,
  ): ReturnType<Starts["begin"]> {
    const app = at(server, request.repo);
    const store = (once?: Once): Promise<Result> => it.run(app, inputOf(request, app, once));
    const { id, isNew } =
      key === undefined
        ? { id: (await store()).id, isNew: true }
        : await startOnce(app, { key, request: [app.cwd, request] }, (id) => store({ id, key }));
    // The first sender may have been cut off between storing the run and handing it over.
    if (isNew || needsRunner(await app.engine.view(id))) await carry(app, id);
    return { run: await viewStanding(server, id), isNew };
  }
  return {
    ...it,
    route: null,
    writes: true,
    output: ({ replies }) => replies.Standing,
    reply: async ({ app }, request) => (await begin(app, request)).run,
    starts: { kind, begin },
  };
}
