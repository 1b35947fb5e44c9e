import type { z } from "zod";
import type { TurnProblem } from "./driver.ts";

/** Reads a stream of JSON lines. Programs add kinds of line at will, so unknown ones are skipped. */
export class JsonLines<T> {
  readonly #schema: z.ZodType<T>;
  readonly #onValue: (value: T) => void;
  #rest = "";

  constructor(schema: z.ZodType<T>, onValue: (value: T) => void) {
    this.#schema = schema;
    this.#onValue = onValue;
  }

  add(text: string): void {
    const [first = "", ...lines] = text.split("\n");
    this.#rest += first;
    for (const line of lines) {
      this.#take(this.#rest);
      this.#rest = line;
    }
  }

  /** Takes a last line that has no newline. Returns what to say if the stream had no result. */
  finish(): TurnProblem {
    return this.#rest.trim() === "" || this.#take(this.#rest)
      ? { end: "failed", code: "no_result", detail: "it ended without giving a result" }
      : { end: "failed", code: "stream_cut", detail: "its output ended in the middle of a line" };
  }

  #take(line: string): boolean {
    if (!line.startsWith("{")) return false;
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch {
      return false;
    }
    const parsed = this.#schema.safeParse(json);
    if (parsed.success) this.#onValue(parsed.data);
    return true;
  }
}
