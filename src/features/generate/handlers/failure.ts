import { relative, resolve } from "node:path";
import type { World } from "../../../adapters/files/world.ts";
import type { Finished } from "../../../adapters/process/command.ts";
import { lastLines } from "../../../adapters/process/output.ts";
import { causeIn } from "../../../adapters/proof/results/why-failed.ts";
import { clip } from "../../../kernel/text.ts";
import type { Build, BuildError } from "../machine/contracts.ts";
import { describeError } from "../machine/results.ts";
import { extractErrors } from "./errors.ts";
import { showFiles } from "./excerpts.ts";
import { matching } from "./paths.ts";
import type { Project } from "./project.ts";
import type { BuildStep, ProjectType } from "./project-type.ts";

const MAX_RECORDED = 10;
const MAX_TOLD = 50;
const OUTPUT_LINES = 80;

/** A web framework's share of a Python traceback would crowd out the project's. */
const LIBRARY_FRAME = /^[^\n]{0,500}-packages\/.*\n(?: .*\n)*/gm;

export interface Failed {
  readonly step: BuildStep;
  readonly finished: Finished;
}

export interface BuildPlace {
  readonly world: World;
  readonly project: Project;
  /** Where the build ran. */
  readonly dir: string;
  readonly type: ProjectType;
  /** The paths that differ from what the templates gave. */
  readonly edited: readonly string[];
}

/** A failed build's errors, and the report that a patch request carries. */
export async function failureOf(
  failed: readonly Failed[],
  { world, project, dir, type, edited }: BuildPlace,
): Promise<Build["failure"]> {
  const paths = [...(await project.files()).keys()];
  const steps = failed.map(({ step, finished }) => {
    const output = world.redact(finished.output);
    const errors = errorsOf(step, { ...finished, output }, dir).map((error) => ({
      ...error,
      file: paths.find((path) => path === error.file) ?? null,
    }));
    const isInput = matching(step.installs ?? []);
    const mentioned = paths.filter(
      (path) => output.includes(relative(step.dir, path)) || isInput(path),
    );
    const tail = lastLines(
      output.replace(LIBRARY_FRAME, "").replaceAll(`${dir}/`, ""),
      OUTPUT_LINES,
    );
    const told = `\`${step.run}\` in ${step.dir || "."} ${finished.how}:\n\n<output>\n${tail}\n</output>`;
    return { errors, mentioned, told };
  });
  const errors = steps.flatMap((it) => it.errors);
  const named = new Set([
    ...errors.flatMap(({ file }) => file ?? []),
    ...steps.flatMap(({ mentioned }) => mentioned),
    // A failing test names itself and not the code at fault, which is likely among the model's.
    ...edited.filter((path) => paths.includes(path)),
    // Or the fault is in the sample data, which a new rule has made invalid.
    ...paths.filter(matching(type.samples ?? [])),
  ]);
  const files = [];
  for (const path of named) files.push({ path, text: await project.read(path) });
  const report = [
    `<errors>\n${errors.slice(0, MAX_TOLD).map(describeError).join("\n")}\n</errors>`,
    ...steps.map(({ told }) => told),
    "These are the files that the errors name, those that differ from the templates, and any sample data:",
    showFiles(files),
  ];
  return {
    errors: errors.slice(0, MAX_RECORDED),
    total: errors.length,
    report: await world.blobs.put(report.join("\n\n")),
  };
}

/** Never empty, so that a step which fails in a way that no reader knows is still an error. */
function errorsOf(step: BuildStep, { output, how, cut }: Finished, dir: string): BuildError[] {
  const errors = extractErrors(step.errors, output).map(({ file, line, code, message }) => ({
    step: step.name,
    file: file && relative(dir, resolve(dir, step.dir, file)),
    line,
    code: clip(code, 100),
    message: clip(message.replaceAll(`${dir}/`, ""), 300),
  }));
  if (errors.length > 0 && !cut) return errors;
  const message = clip(`It ${how}. ${causeIn(output) ?? lastLines(output, 1)}`, 300);
  const code = cut === "timeout" ? "timeout" : "failed";
  return [{ step: step.name, file: null, line: null, code, message }, ...errors];
}
