import { posix } from "node:path";
import { parse } from "yaml";
import { plainText } from "../../kernel/markdown.ts";
import { isRecord } from "../../kernel/record.ts";
import type { Folder } from "./folder.ts";

const WORKFLOWS = [".github/workflows", ".gitea/workflows", ".forgejo/workflows"];

/** A line with any of these depends on its CI system, or on the lines around it. */
const NOT_PLAIN = /[$`|;<>\\&]/;

/** The plain commands that the repository's CI runs in this folder, on a push or a pull request. */
export function commandsOfCi(folder: Folder): string[] {
  const root = folder.lineage.at(-1) ?? folder;
  const read = (path: string): Record<string, unknown> => {
    const text = plainText(root.text(path));
    try {
      return recordOf(parse(text, { logLevel: "error" }));
    } catch {
      // The CI system refuses it too, and says why.
      return {};
    }
  };
  const workflows = WORKFLOWS.flatMap((dir) =>
    root.names(dir).flatMap((name) => (/\.ya?ml$/.test(name) ? [read(`${dir}/${name}`)] : [])),
  );
  const scripts = [
    ...workflows.flatMap((it) => scriptsOfWorkflow(it, folder.dir)),
    ...(folder === root ? Object.values(read(".gitlab-ci.yml")).map(scriptOfJob) : []),
  ];
  const lines = scripts
    .filter((it) => !/(^|\s)cd\s/.test(it))
    .flatMap((it) =>
      it
        .replace(/\\\n\s*/g, "")
        .replace(/(^|\s)#.*/g, "")
        .split(/\n|&&/),
    );
  return [...new Set(lines.map((it) => it.trim()).filter((it) => it && !NOT_PLAIN.test(it)))];
}

const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

function scriptsOfWorkflow(workflow: Record<string, unknown>, dir: string): string[] {
  const events = isRecord(workflow.on) ? Object.keys(workflow.on) : listOf(workflow.on);
  if (!events.some((it) => it === "push" || it === "pull_request")) return [];
  const defaultOf = (it: unknown): unknown =>
    recordOf(recordOf(recordOf(it).defaults).run)["working-directory"];
  return Object.values(recordOf(workflow.jobs)).flatMap((job) =>
    listOf(recordOf(job).steps).flatMap((it) => {
      const step = recordOf(it);
      const place = step["working-directory"] ?? defaultOf(job) ?? defaultOf(workflow) ?? ".";
      const isHere =
        typeof place === "string" && posix.join(place, "/") === posix.join(dir || ".", "/");
      const counts = !step["continue-on-error"] && !recordOf(job)["continue-on-error"];
      return isHere && counts && typeof step.run === "string" ? step.run : [];
    }),
  );
}

function scriptOfJob(job: unknown): string {
  const { script, allow_failure: mayFail } = recordOf(job);
  return mayFail
    ? ""
    : listOf(script)
        .flat()
        .filter((it) => typeof it === "string")
        .join("\n");
}
