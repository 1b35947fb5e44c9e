import type { HonoRequest } from "hono";
import { z } from "zod";
import { decodeInput } from "../adapters/files/text.ts";
import * as requests from "../client/requests.ts";
import { InputError } from "../kernel/errors.ts";
import { isRecord } from "../kernel/record.ts";
import { invalidRequest } from "./invalid.ts";

const MAX_BODY_BYTES = 1_000_000;

/** Room for the attachments of one request, in base 64. */
const MAX_ATTACHED_BYTES = 28_000_000;

export function parse<Schema extends z.ZodType>(schema: Schema, given: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(given, { reportInput: true });
  if (error) throw invalidRequest(error.issues);
  return data;
}

/** Hono's own limit rebuilds a request that names no length, which fails for those of its Node server. */
export async function bytesOf(request: HonoRequest, most = MAX_BODY_BYTES): Promise<Buffer> {
  if (Number(request.header("content-length")) > most) throw tooLarge();
  const reader = request.raw.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    size += read.value.length;
    if (size > most) throw tooLarge();
    chunks.push(read.value);
  }
  return Buffer.concat(chunks);
}

/** For a request that can have attachments, which alone may take it past the usual limit. */
export async function bodyWithAttachments(request: HonoRequest): Promise<Record<string, unknown>> {
  const bytes = await bytesOf(request, MAX_BODY_BYTES + MAX_ATTACHED_BYTES);
  const isLong = bytes.length > MAX_BODY_BYTES;
  if (isLong && !bytes.includes('"attachments"')) throw tooLarge();
  const body = objectIn(bytes);
  const rest = isLong ? JSON.stringify({ ...body, attachments: [] }) : "";
  if (Buffer.byteLength(rest) > MAX_BODY_BYTES) throw tooLarge();
  return body;
}

function tooLarge(): InputError {
  const message =
    "That is over 1 MB, or has over 20 MB of attachments. Put long text in a file of the repository, and name that.";
  return new InputError("body_too_large", message);
}

export function objectIn(bytes: Buffer): Record<string, unknown> {
  const text = decodeInput(bytes, "The body");
  try {
    const body: unknown = text.trim() === "" ? {} : JSON.parse(text);
    if (isRecord(body)) return body;
  } catch {
    // What is wrong is said below.
  }
  throw new InputError("invalid_request", "The body must be one JSON object.");
}

/** The header is the later of the two: an `EventSource` keeps its first address. */
export function cursorOf(request: HonoRequest): string | undefined {
  const { cursor } = parse(requests.stream, request.query());
  return request.header("last-event-id") ?? cursor;
}

/** A query has only text, which stands for a number or a boolean where the schema asks for one. */
export function queryOf(request: HonoRequest, { shape }: z.ZodObject): Record<string, unknown> {
  const entries = Object.entries(request.query()).map(([name, text]) => {
    const field: unknown = Object.hasOwn(shape, name) && shape[name];
    const wanted = field instanceof z.ZodOptional ? field.unwrap() : field;
    if (wanted instanceof z.ZodNumber && /^-?\d+$/.test(text)) return [name, Number(text)];
    if (wanted instanceof z.ZodBoolean && /^(true|false)$/.test(text))
      return [name, text === "true"];
    return [name, text];
  });
  return Object.fromEntries(entries);
}
