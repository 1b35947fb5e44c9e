import type { Row } from "./model";

/** A list's parameters. One that is given several values matches any of them. */
export type Query = Readonly<Record<string, string | readonly number[]>>;

/** A refusal from the API, or with the status 0, a failure to reach it. */
export class ApiError extends Error {
  readonly status: number;
  /** Messages by field key. */
  readonly errors: ReadonlyMap<string, readonly string[]>;

  constructor(status: number, message: string, errors: Record<string, string[]> = {}) {
    super(message);
    this.status = status;
    this.errors = new Map(Object.entries(errors));
  }
}

/** Asking again would get the same answer. */
export const isRefusal = (error: Error) => error instanceof ApiError && error.status >= 400 && error.status < 500;

async function send(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`/api/${path}`, init).catch(() => {
    throw new ApiError(0, "The API could not be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.title ?? `The API answered ${response.status}.`, problem.errors);
}

export async function request<T = Row>(method: string, path: string, body?: object): Promise<T> {
  const headers = body && { "content-type": "application/json" };
  const response = await send(path, { method, headers, body: JSON.stringify(body) });
  return response.status === 204 ? (undefined as T) : response.json();
}

export async function list(path: string, query: Query): Promise<{ rows: Row[]; total: number }> {
  const pairs = Object.entries(query).flatMap(([key, value]) => [value].flat().map((it) => [key, String(it)]));
  const response = await send(`${path}?${new URLSearchParams(pairs.filter(([, value]) => value !== ""))}`, {});
  return { rows: await response.json(), total: Number(response.headers.get("x-total-count")) };
}

/** A refusal in one line, for where there is no field to show it beside. */
export function describe(error: Error): string {
  const messages = error instanceof ApiError ? [...error.errors.values()].flat() : [];
  return [...new Set(messages)].join(" ") || error.message;
}
