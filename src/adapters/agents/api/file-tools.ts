import { isUtf8 } from "node:buffer";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { confine } from "../confinement.ts";
import type { Instructions } from "./instructions.ts";
import type { Job } from "./protocol.ts";
import { Denied, defineTool, MAX_RESULT_CHARS, shorten, type Tools } from "./tool.ts";

const MAX_FILE_BYTES = 20 * 1024 * 1024;
const MAX_PAGE_CHARS = MAX_RESULT_CHARS * 0.75;

const path = z.string().describe("Absolute, or relative to the checkout");

export function fileTools(job: Job, instructions: Instructions): Tools {
  async function onFile(given: string, work: (file: string) => Promise<string>): Promise<string> {
    const file = confine(given, job);
    if (!file) {
      throw new Denied(
        `Not permitted: ${given} leads outside the checkout and the documents, or into git's own files.`,
      );
    }
    return (await work(file)) + (await instructions.unseenFor(dirname(file)));
  }

  return {
    read: defineTool({
      description: "Reads a text file. A long one comes a page at a time.",
      inputSchema: z.object({ path, from_line: z.int().min(1).optional() }),
      label: (input) => `Read ${input.path}`,
      run: (input) =>
        onFile(input.path, async (file) => page(await textOf(file), input.from_line ?? 1)),
    }),

    write: defineTool({
      description: "Creates or replaces a file, and any folders that it needs.",
      inputSchema: z.object({ path, content: z.string() }),
      label: (input) => `Write ${input.path}`,
      run: (input) =>
        onFile(input.path, async (file) => {
          await mkdir(dirname(file), { recursive: true });
          await writeFile(file, input.content);
          return "Written.";
        }),
    }),

    edit: defineTool({
      description: "Replaces exact text in a file. It must occur once, unless `all` is set.",
      inputSchema: z.object({
        path,
        old_text: z.string().min(1),
        new_text: z.string(),
        all: z.boolean().optional(),
      }),
      label: (input) => `Edit ${input.path}`,
      run: (input) =>
        onFile(input.path, async (file) => {
          const text = await textOf(file);
          // Models write LF whatever the file has.
          const crlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
          const asInFile = (words: string): string =>
            crlf ? words.replace(/\r?\n/g, "\r\n") : words;
          const pieces = text.split(asInFile(input.old_text));
          if (pieces.length === 1)
            throw new Error(
              "old_text is not in the file. Read it again, and copy the text exactly.",
            );
          if (pieces.length > 2 && !input.all) {
            throw new Error(
              `old_text occurs ${pieces.length - 1} times. Give more of its surroundings, or set all.`,
            );
          }
          await writeFile(file, pieces.join(asInFile(input.new_text)));
          return "Edited.";
        }),
    }),
  };
}

async function textOf(file: string): Promise<string> {
  const stats = await stat(file);
  if (!stats.isFile()) throw new Error("That is not a file. Use search to list a folder.");
  if (stats.size > MAX_FILE_BYTES) throw new Error("That file is over 20 MB. Use search on it.");
  const bytes = await readFile(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("That file is not UTF-8 text.");
  return bytes.toString();
}

function page(text: string, from: number): string {
  const lines = text.split("\n");
  if (from > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  let shown = "";
  for (const [index, line] of lines.slice(from - 1).entries()) {
    if (index > 0 && shown.length + line.length > MAX_PAGE_CHARS) {
      return `${shown}\n[Go on with from_line ${from + index}, of ${lines.length}.]`;
    }
    shown += (index > 0 ? "\n" : "") + shorten(line, MAX_PAGE_CHARS);
  }
  return shown;
}
