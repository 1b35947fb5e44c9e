import type { Row, Values } from "./model";

/** A refusal from the API, or a failure to reach it. */
export class ApiError extends Error {
  /** Messages by field key. */
  readonly errors: ReadonlyMap<string, readonly string[]>;

  constructor(message: string, errors: Record<string, string[]> = {}) {
    super(message);
    this.errors = new Map(Object.entries(errors));
  }

  static from(error: unknown): ApiError {
    return error instanceof ApiError ? error : new ApiError("The API could not be reached.");
  }
}

async function send(method: string, path: string, body?: Values): Promise<Response> {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: body && { "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(problem.title ?? `The API answered ${response.status}.`, problem.errors);
}

export async function list(path: string, offset: number, limit: number): Promise<Row[]> {
  return (await send("GET", `${path}?offset=${offset}&limit=${limit}`)).json();
}

export async function save(path: string, id: number | undefined, values: Values): Promise<void> {
  await (id === undefined ? send("POST", path, values) : send("PUT", `${path}/${id}`, values));
}

export async function remove(path: string, id: number): Promise<void> {
  await send("DELETE", `${path}/${id}`);
}
