import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, posix, resolve } from "node:path";
import { readText } from "../../effects/files/durable.ts";
import type { ProjectType } from "../../effects/generate/project-type.ts";
import { isCache } from "../../effects/git/capture.ts";
import { InputError } from "../../kernel/errors.ts";
import type { App } from "../app.ts";
import { packageFile } from "../home.ts";
import { readManifest } from "./manifest.ts";

const MANIFEST = "project-type.yaml";
const MAX_TEMPLATE_BYTES = 20 * 1024 * 1024;

type Template = ProjectType["templates"][number];

/** `wanted` is a folder, or a name: the repository's first, then the user's, then Drover's own. */
export async function findProjectType(
  { cwd, home }: App,
  root: string | null,
  wanted: string | undefined,
): Promise<ProjectType> {
  const shelves = [
    ...(root ? [join(root, ".drover", "project-types")] : []),
    join(dirname(home.configFile), "project-types"),
    packageFile("templates"),
  ];
  const named = await Promise.all(
    shelves.map(async (shelf) =>
      (await readdir(shelf).catch(() => [])).map((it) => join(shelf, it)),
    ),
  );
  const isType = (dir: string): boolean => existsSync(join(dir, MANIFEST));
  const known = named.flat().filter(isType);
  const dir = known.find((it) => basename(it) === wanted) ?? (wanted && resolve(cwd, wanted));
  if (dir && isType(dir)) return loadProjectType(dir);
  const names = [...new Set(known.map((it) => basename(it)))].join(", ");
  const cause = wanted ? `There is no project type "${wanted}".` : "Which kind of project?";
  const message = `${cause} Give --type one of ${names}, or a folder that holds a ${MANIFEST}.`;
  throw new InputError("unknown_project_type", message);
}

export async function loadProjectType(dir: string): Promise<ProjectType> {
  const file = join(dir, MANIFEST);
  const { include, ...manifest } = readManifest(file, (await readText(file)) ?? "");
  const templates = new Map<string, Template>();
  const room = { bytes: MAX_TEMPLATE_BYTES };
  // A type's own files replace those that it includes.
  for (const [to, from] of [...Object.entries(include), ["", "files"] as const]) {
    const source = resolve(dir, from);
    if (!existsSync(source)) throw invalid(`${file} needs the folder ${source}, which is missing.`);
    for await (const template of templatesIn(source, to, room))
      templates.set(template.path, template);
  }
  return { ...manifest, name: basename(dir), templates: [...templates.values()] };
}

async function* templatesIn(
  dir: string,
  under: string,
  room: { bytes: number },
): AsyncIterable<Template> {
  const entries = await readdir(dir, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const [source, path] = [join(dir, entry.name), posix.join(under, entry.name)];
    if (entry.name === ".git" || isCache(entry.name)) continue;
    if (entry.isDirectory()) yield* templatesIn(source, path, room);
    else if (!entry.isFile())
      throw invalid(`${source} is a link or a device. Put a plain file there.`);
    else {
      const { mode, size } = await stat(source);
      room.bytes -= size;
      if (room.bytes < 0)
        throw invalid(`With ${source}, the templates come to over 20 MB. Remove some.`);
      yield { path, base64: await readFile(source, "base64"), executable: (mode & 0o100) !== 0 };
    }
  }
}

const invalid = (message: string): InputError => new InputError("invalid_project_type", message);
