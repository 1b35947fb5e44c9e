import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { Tail } from "../../process/output.ts";
import { confined } from "../../process/sandbox.ts";
import { describeExit, type Exit, supervise } from "../../process/supervise.ts";
import { which } from "../../process/which.ts";
import { isListed } from "../confinement.ts";
import type { Job } from "./protocol.ts";
import { Denied, defineTool, MAX_RESULT_CHARS, type Tools } from "./tool.ts";

const DEFAULT_SECONDS = 600;
const MAX_SECONDS = 3600;
const SEARCH_TIMEOUT_MS = 60_000;

/** The tools that run a program. */
export function shellTools(job: Job): Tools {
  const listed = `Only these commands are permitted, with plain arguments: ${job.allow.join(", ")}.`;
  return {
    search: defineTool({
      description:
        "Finds lines in the checkout's files, or with no pattern lists the files. It skips what git ignores.",
      inputSchema: z.object({
        pattern: z.string().optional().describe("A POSIX extended regular expression"),
        path: z.string().optional().describe("A file, a folder or a glob such as *.ts"),
      }),
      label: ({ pattern, path }) => `Search ${pattern ?? path ?? "."}`,
      async run({ pattern, path }) {
        const what = pattern
          ? ["grep", "--untracked", "--no-color", "-InE", "-e", pattern]
          : ["ls-files", "--cached", "--others", "--exclude-standard"];
        const argv = ["git", "-c", "core.quotePath=false", ...what, "--", path || "."];
        const { output, ...exit } = await execute(job, argv, SEARCH_TIMEOUT_MS);
        if (exit.code === 0 || exit.code === 1) return output || "Nothing matches.";
        throw new Error(`${output}The search ${describeExit(exit, SEARCH_TIMEOUT_MS)}.`);
      },
    }),

    shell: defineTool({
      description:
        `Runs a shell command in the checkout. ${job.permissions === "allowlist" ? listed : ""}`.trim(),
      inputSchema: z.object({
        command: z.string(),
        timeout_seconds: z
          .int()
          .min(1)
          .max(MAX_SECONDS)
          .optional()
          .describe(`${DEFAULT_SECONDS} unless set`),
      }),
      label: ({ command }) => `$ ${command}`,
      async run({ command, timeout_seconds = DEFAULT_SECONDS }) {
        if (job.permissions === "allowlist" && !isListed(command, job.allow))
          throw new Denied(listed);
        const shell = which("bash", process.env) ?? "/bin/sh";
        const argv = [shell, "-c", command];
        const timeoutMs = timeout_seconds * 1000;
        const { output, ...exit } = await execute(
          job,
          job.confinement ? confined(argv, job.confinement, process.env) : argv,
          timeoutMs,
        );
        return `${output}[The command ${describeExit(exit, timeoutMs)}.]`;
      },
    }),
  };
}

async function execute(
  { run, cwd }: Job,
  argv: string[],
  timeoutMs: number,
): Promise<Exit & { output: string }> {
  const tail = new Tail(MAX_RESULT_CHARS * 0.75);
  const exit = await supervise({
    // A tag of its own leaves the turn's in place, so that ending the turn ends this too.
    run: `${run}-tool`,
    ...{ argv, cwd, timeoutMs },
    env: process.env,
    signal: new AbortController().signal,
    onOutput: (text) => tail.add(text),
  });
  return { ...exit, output: stripVTControlCharacters(String(tail)) };
}
