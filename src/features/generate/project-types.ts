import { basename, dirname, join, posix, resolve } from "node:path";
import { packageFile } from "../../adapters/files/package-file.ts";
import { decodeOutput } from "../../adapters/files/text.ts";
import {
  entriesIn,
  isFile,
  isFolder,
  readUserFile,
  readUserText,
} from "../../adapters/files/user-files.ts";
import { isCache } from "../../adapters/git/capture.ts";
import type { App } from "../../app/app.ts";
import { isAgentFile } from "../../app/trust/agent-files.ts";
import { type Request, requestOf, requireTrust } from "../../app/trust/approvals.ts";
import { privateReads } from "../../app/trust/reads.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { ProjectType } from "./handlers/project-type.ts";
import { readManifest } from "./manifest.ts";

export const MANIFEST = "project-type.yaml";
const MAX_TEMPLATE_BYTES = 20 * 1024 * 1024;

const FREE_FIELDS =
  "name schema_version names build output protected samples show guidance templates".split(" ");
const FREE_STEP_FIELDS = "name dir run fallback advice installs expect errors".split(" ");

type Template = ProjectType["templates"][number];

/** `wanted` is a folder, or a name: the repository's first, then the user's, then Drover's own. */
export async function findProjectType(
  { cwd, env, home }: App,
  root: string | null,
  wanted: string | undefined,
): Promise<ProjectType> {
  const shelves = [
    ...(root ? [join(root, ".drover", "project-types")] : []),
    join(dirname(home.configFile), "project-types"),
    packageFile("templates"),
  ];
  const named = shelves.flatMap((shelf) => entriesIn(shelf).map(({ name }) => join(shelf, name)));
  const isType = (dir: string): boolean => isFile(join(dir, MANIFEST));
  const known = named.filter(isType);
  const dir = known.find((it) => basename(it) === wanted) ?? (wanted && resolve(cwd, wanted));
  if (dir && isType(dir)) {
    const loaded = loadProjectType(dir);
    // The user's types and Drover's own may well be in a repository, of dotfiles or of its source.
    if (!shelves.slice(-2).includes(dirname(dir)))
      await requireTrust(env, await requestsOfType(env, loaded), { path: dir });
    return loaded.type;
  }
  const names = [...new Set(known.map((it) => basename(it)))].join(", ");
  const cause = wanted ? `There is no project type "${wanted}".` : "Which kind of project?";
  const message = `${cause} The type is one of ${names}, or a folder that holds a ${MANIFEST}.`;
  throw new InputError("unknown_project_type", message, {
    remedies: [remedy("Name the type", "repeat_with", { type: null })],
  });
}

export interface LoadedType {
  readonly type: ProjectType;
  readonly file: string;
  /** The files that its templates were read from. */
  readonly sources: readonly string[];
}

export function loadProjectType(dir: string): LoadedType {
  const file = join(dir, MANIFEST);
  const { include, ...manifest } = readManifest(file, readUserText(file) ?? "");
  const templates = new Map<string, Template>();
  const sources: string[] = [];
  const room = { bytes: MAX_TEMPLATE_BYTES };
  // A type's own files replace those that it includes.
  for (const [to, from] of [...Object.entries(include), ["", "files"] as const]) {
    const folder = resolve(dir, from);
    if (!isFolder(folder)) throw invalid(`${file} needs the folder ${folder}, which is missing.`);
    for (const { source, ...template } of templatesIn(folder, to, room)) {
      templates.set(template.path, template);
      sources.push(source);
    }
  }
  const type = { ...manifest, name: basename(dir), templates: [...templates.values()] };
  return { type, file, sources };
}

/** What a type would run outside the sandbox, or open up in it. A field is that unless it is listed. */
export async function requestsOfType(
  env: NodeJS.ProcessEnv,
  { type, file, sources }: LoadedType,
): Promise<Request[]> {
  const widening = (fields: object, free: readonly string[], under = ""): [string, unknown][] =>
    Object.entries(fields)
      .filter(([key, value]) => !free.includes(key) && !/^(\[\]|\{\})$/.test(JSON.stringify(value)))
      .map(([key, value]) => [under + key, value]);
  return requestOf(file, [
    ...widening(type, FREE_FIELDS),
    ...type.build.flatMap((step, at) => {
      const found = widening(step, FREE_STEP_FIELDS, `build.${at}.`);
      // What a step may read is approved for that command alone.
      return found.length > 0
        ? [
            ...found,
            ...widening({ run: [step.run, step.fallback ?? []].flat() }, [], `build.${at}.`),
          ]
        : [];
    }),
    // A model works in the rendered project, where its program would obey these.
    ...type.templates
      .filter(({ path }) => isAgentFile(path.replace(/\.hbs$/, "")))
      .map(({ path, base64 }): [string, unknown] => [
        path,
        decodeOutput(Buffer.from(base64, "base64")),
      ]),
    ...(await privateReads(env, file, sources)),
  ]);
}

function* templatesIn(
  dir: string,
  under: string,
  room: { bytes: number },
): Iterable<Template & { source: string }> {
  for (const { name, kind } of entriesIn(dir)) {
    const [source, path] = [join(dir, name), posix.join(under, name)];
    if (name === ".git" || isCache(name)) continue;
    if (kind === "folder") yield* templatesIn(source, path, room);
    else if (kind === "other")
      throw invalid(`${source} is a link or a device. Put a plain file there.`);
    else {
      const bytes = readUserFile(source) ?? Buffer.alloc(0);
      room.bytes -= bytes.length;
      if (room.bytes < 0)
        throw invalid(`With ${source}, the templates come to over 20 MB. Remove some.`);
      yield { source, path, base64: bytes.toString("base64"), executable: kind === "executable" };
    }
  }
}

const invalid = (message: string): InputError => new InputError("invalid_project_type", message);
