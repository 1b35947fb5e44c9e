import { type FollowOptions, follow, type Message } from "./events.ts";
import type * as replies from "./replies.ts";
import type * as requests from "./requests.ts";
import type { Wire } from "./wire.ts";

// All that the package exports. It needs only `fetch`, so it runs in a browser too.

type Reply<Name extends Exclude<keyof typeof replies, "STATUSES">> = Wire<(typeof replies)[Name]>;
type Ask<Name extends keyof typeof requests> = Wire<(typeof requests)[Name]>;

/** A run as a list gives it. */
export type RunBrief = Reply<"RunBrief">;
/** A run with its questions, and what can be done about it. */
export type Standing = Reply<"Standing">;
/** A run with its steps too. */
export type Run = Reply<"Run">;

export type RunMessage =
  Message<"event", Reply<"JournalEvent">> | Message<"log", Reply<"LogEntry">>;

/** The server's refusal. `code` is one of Drover's reason codes. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;
  readonly remedies: NonNullable<Reply<"Reason">["remedies"]>;

  constructor(status: number, { code, message, remedies = [] }: Reply<"Reason">) {
    super(message);
    this.name = "ApiError";
    this.status = status;
    this.code = code;
    this.remedies = remedies;
  }
}

/** With a key, a write is done once however often it is sent. The same key with another request is refused. */
export interface Once {
  readonly key?: string;
}

/** `id` is a run's id, or the start of one. */
export interface Client {
  needs(query?: Ask<"needs">): Promise<Reply<"Needs">>;
  runs(query?: Ask<"search">): Promise<Reply<"RunPage">>;
  repos(): Promise<Reply<"Repos">>;
  stats(query?: Ask<"stats">): Promise<Reply<"Stats">>;
  run(id: string, query?: Ask<"detail">): Promise<Run>;
  /** `name` for its latest visit, or `name@2` for its second. */
  step(id: string, step: string): Promise<Reply<"StepDetail">>;
  graph(id: string): Promise<Reply<"Graph">>;
  diff(id: string): Promise<Reply<"Diff">>;
  reviews(id: string): Promise<Reply<"Reviews">>;
  /** Its diff, with what was found on its lines. */
  review(id: string, query?: Ask<"reviewQuery">): Promise<Reply<"Review">>;
  reviewFile(id: string, query: Ask<"reviewFileQuery">): Promise<Reply<"ReviewFile">>;
  log(id: string, query?: Ask<"log">): Promise<Reply<"Log">>;
  /** One of the run's `documents`. */
  file(id: string, name: string): Promise<Blob>;
  start(request: Ask<"start">, options?: Once): Promise<Standing>;
  answer(id: string, answer: Ask<"answer">, options?: Once): Promise<Standing>;
  resume(id: string, request?: Ask<"resume">, options?: Once): Promise<Standing>;
  steer(id: string, request: Ask<"steer">, options?: Once): Promise<Standing>;
  editPlan(id: string, request: Ask<"plan">, options?: Once): Promise<Standing>;
  pause(id: string, options?: Once): Promise<Standing>;
  cancel(id: string, options?: Once): Promise<Standing>;
  accept(id: string, request: Ask<"accept">, options?: Once): Promise<Standing>;
  revise(id: string, request: Ask<"revise">, options?: Once): Promise<Standing>;
  reject(id: string, request?: Ask<"reject">, options?: Once): Promise<Standing>;
  merge(id: string, request: Ask<"merge">, options?: Once): Promise<Standing>;
  push(id: string, request: Ask<"push">, options?: Once): Promise<Standing>;
  continue(id: string, request?: Ask<"carryOn">, options?: Once): Promise<Standing>;
  finish(id: string, request: Ask<"finish">, options?: Once): Promise<Standing>;
  setConfig(request: Ask<"setting">, options?: Once): Promise<Reply<"Setting">>;
  readonly trust: {
    show(request?: Ask<"trustShow">): Promise<Reply<"Trust">>;
    approve(request: Ask<"trustApprove">, options?: Once): Promise<Reply<"Trust">>;
    revoke(request?: Ask<"inRepo">, options?: Once): Promise<Reply<"Revoked">>;
  };
  readonly pushPermission: {
    get(query?: Ask<"inRepo">): Promise<Reply<"PushPermission">>;
    set(request: Ask<"pushPermission">, options?: Once): Promise<Reply<"PushPermission">>;
  };
  readonly queue: {
    get(query?: Ask<"queueGet">): Promise<Reply<"Queue">>;
    add(request: Ask<"queueAdd">, options?: Once): Promise<Reply<"Added">>;
    start(request?: Ask<"queueStart">, options?: Once): Promise<Reply<"Queue">>;
    skip(request: Ask<"queueSkip">, options?: Once): Promise<Reply<"Queue">>;
    /** What `skip` would do. It changes nothing. */
    previewSkip(request: Ask<"queueSkip">): Promise<Reply<"Affected">>;
    unskip(request: Ask<"queueSkip">, options?: Once): Promise<Reply<"Queue">>;
    stop(request?: Ask<"queueStop">, options?: Once): Promise<Reply<"Queue">>;
    merge(request: Ask<"queueMerge">, options?: Once): Promise<Reply<"Queue">>;
  };
  readonly lessons: {
    list(request?: Ask<"inRepo">): Promise<Reply<"Lessons">>;
    add(request: Ask<"lessonAdd">, options?: Once): Promise<Reply<"Lessons">>;
    keep(request: Ask<"lesson">, options?: Once): Promise<Reply<"Lessons">>;
    drop(request: Ask<"lesson">, options?: Once): Promise<Reply<"Lessons">>;
  };
  readonly schedules: {
    list(): Promise<Reply<"Schedules">>;
    add(request: Ask<"scheduleAdd">, options?: Once): Promise<Reply<"Schedules">>;
    remove(request: Ask<"schedule">, options?: Once): Promise<Reply<"Schedules">>;
  };
  readonly fleet: {
    get(): Promise<Reply<"Fleets">>;
    answer(request: Ask<"paneAnswer">, options?: Once): Promise<Reply<"Fleets">>;
    updateWatch(request: Ask<"watchUpdate">, options?: Once): Promise<Reply<"Fleets">>;
    addNote(request: Ask<"noteAdd">, options?: Once): Promise<Reply<"Fleets">>;
    resolveNote(request: Ask<"note">, options?: Once): Promise<Reply<"Fleets">>;
  };
  /** The runs that change, as they then stand. It connects again by itself. */
  events(options?: FollowOptions): AsyncIterable<Message<"runs", Reply<"Changed">>>;
  /** One run's events and log, each once and in order. It connects again by itself. */
  runEvents(id: string, options?: FollowOptions): AsyncIterable<RunMessage>;
}

/** Takes what `drover serve` prints. */
export function createClient({ url, token }: { url: string; token: string }): Client {
  async function send(path: string, query: object, init: RequestInit = {}): Promise<Response> {
    const target = new URL(`/api/${path}`, url);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) target.searchParams.set(name, String(value));
    const headers = { authorization: `Bearer ${token}`, ...init.headers };
    const response = await fetch(target, { ...init, headers });
    if (response.ok) return response;
    const failure = (await response.json().catch(() => null)) as Reply<"Failure"> | null;
    const unexplained = { code: "http_error", message: `${url} answered ${response.status}.` };
    throw new ApiError(response.status, failure?.error ?? unexplained);
  }
  const get = async <T>(path: string, query: object = {}): Promise<T> =>
    (await send(path, query)).json() as Promise<T>;
  const post = async <T>(path: string, body: object = {}, { key }: Once = {}): Promise<T> => {
    const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };
    const init = { method: "POST", headers, body: JSON.stringify(body) };
    return (await send(path, {}, init)).json() as Promise<T>;
  };
  const stream = <T>(path: string, options: FollowOptions = {}): AsyncIterable<T> =>
    follow(
      (cursor) => send(path, { cursor }, { signal: options.signal }),
      (error) => error instanceof ApiError && error.status < 500,
      options,
    ) as AsyncIterable<T>;
  const at = (...parts: string[]): string => ["runs", ...parts].map(encodeURIComponent).join("/");

  return {
    needs: (query) => get("needs", query),
    runs: (query) => get("runs", query),
    repos: () => get("repos"),
    stats: (query) => get("stats", query),
    run: (id, query) => get(at(id), query),
    step: (id, step) => get(at(id, "steps", step)),
    graph: (id) => get(at(id, "graph")),
    diff: (id) => get(at(id, "diff")),
    reviews: (id) => get(at(id, "reviews")),
    review: (id, query) => get(at(id, "review"), query),
    reviewFile: (id, query) => get(at(id, "review", "file"), query),
    log: (id, query) => get(at(id, "log"), query),
    file: async (id, name) => (await send(at(id, "files", name), {})).blob(),
    start: (request, once) => post("runs", request, once),
    answer: (id, answer, once) => post(at(id, "answer"), answer, once),
    resume: (id, request, once) => post(at(id, "resume"), request, once),
    steer: (id, request, once) => post(at(id, "steer"), request, once),
    editPlan: (id, request, once) => post(at(id, "plan"), request, once),
    pause: (id, once) => post(at(id, "pause"), {}, once),
    cancel: (id, once) => post(at(id, "cancel"), {}, once),
    accept: (id, request, once) => post(at(id, "accept"), request, once),
    revise: (id, request, once) => post(at(id, "revise"), request, once),
    reject: (id, request, once) => post(at(id, "reject"), request, once),
    merge: (id, request, once) => post(at(id, "merge"), request, once),
    push: (id, request, once) => post(at(id, "push"), request, once),
    continue: (id, request, once) => post(at(id, "continue"), request, once),
    finish: (id, request, once) => post(at(id, "finish"), request, once),
    setConfig: (request, once) => post("config/set", request, once),
    trust: {
      show: (request) => post("trust/show", request),
      approve: (request, once) => post("trust/approve", request, once),
      revoke: (request, once) => post("trust/revoke", request, once),
    },
    pushPermission: {
      get: (query) => get("push-permission", query),
      set: (request, once) => post("push-permission", request, once),
    },
    queue: {
      get: (query) => get("queue", query),
      add: (request, once) => post("queue/add", request, once),
      start: (request, once) => post("queue/start", request, once),
      skip: (request, once) => post("queue/skip", request, once),
      previewSkip: (request) => post("queue/skip/preview", request),
      unskip: (request, once) => post("queue/unskip", request, once),
      stop: (request, once) => post("queue/stop", request, once),
      merge: (request, once) => post("queue/merge", request, once),
    },
    lessons: {
      list: (request) => get("lessons", request),
      add: (request, once) => post("lessons/add", request, once),
      keep: (request, once) => post("lessons/keep", request, once),
      drop: (request, once) => post("lessons/drop", request, once),
    },
    schedules: {
      list: () => get("schedules"),
      add: (request, once) => post("schedules/add", request, once),
      remove: (request, once) => post("schedules/remove", request, once),
    },
    fleet: {
      get: () => get("fleet"),
      answer: (request, once) => post("panes/answer", request, once),
      updateWatch: (request, once) => post("watches/update", request, once),
      addNote: (request, once) => post("notes/add", request, once),
      resolveNote: (request, once) => post("notes/resolve", request, once),
    },
    events: (options) => stream("events", options),
    runEvents: (id, options) => stream(at(id, "events"), options),
  };
}
