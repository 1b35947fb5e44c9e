import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { DroverError } from "../../kernel/errors.ts";
import type { Git } from "./git.ts";

/** Some of an object's bytes. Its last piece may be empty. */
export interface Piece {
  readonly id: string;
  readonly bytes: Buffer;
  readonly isLast: boolean;
}

/** Reads objects as git stores them, in order, without holding any of them whole. */
export async function* readObjects(git: Git, ids: readonly string[]): AsyncGenerator<Piece> {
  if (ids.length === 0) return;
  const child = spawn("git", ["cat-file", "--batch=%(objectsize)", "--buffer"], git);
  const complaint = text(child.stderr);
  child.on("error", (error) => child.stdout.destroy(error));
  child.stdin.on("error", () => {}).end(`${ids.join("\n")}\n`);
  let [index, header] = [0, ""];
  /** What is still to come of the object, with the newline that follows it. */
  let left = 0;
  try {
    reading: for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      for (let at = 0; at < chunk.length; ) {
        if (left > 0) {
          const bytes = chunk.subarray(at, at + left);
          at += bytes.length;
          left -= bytes.length;
          const isLast = left === 0;
          yield { id: ids[index] ?? "", bytes: isLast ? bytes.subarray(0, -1) : bytes, isLast };
          if (isLast) index++;
          continue;
        }
        const character = chunk.toString("latin1", at, ++at);
        if (character !== "\n") header += character;
        else if (/^\d+$/.test(header)) [left, header] = [Number(header) + 1, ""];
        else break reading;
      }
    }
  } finally {
    child.kill();
  }
  if (index === ids.length) return;
  const message = `Git could not read the object ${ids[index]} in ${git.cwd}. ${await complaint}\nPut that right, then try again.`;
  throw new DroverError("git_failed", message);
}
