import type { World } from "../../../adapters/files/world.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { DroverError } from "../../../kernel/errors.ts";
import type { loadTemplates, renderTemplates } from "../machine/contracts.ts";
import { showFiles } from "./excerpts.ts";
import { matching } from "./paths.ts";
import { Project } from "./project.ts";
import { type ProjectFile, type ProjectType, thaw } from "./project-type.ts";

// Handlebars and YAML are loaded on use, since every kind of run loads the handlers.

export function loadHandler(world: World): HandlerOf<typeof loadTemplates> {
  return {
    async perform(spec) {
      const type = await thaw(world, spec.type);
      (await import("./templates.ts")).parseTemplates(type);
      return { templates: type.templates.length };
    },
  };
}

export function renderHandler(world: World): HandlerOf<typeof renderTemplates> {
  return {
    async perform(spec, context) {
      const type = await thaw(world, spec.type);
      const { readSchema } = await import("./schema.ts");
      const schema = readSchema(await world.blobs.get(spec.schema), "the schema");
      if ("problems" in schema) throw new DroverError("invalid_schema", schema.problems.join("\n"));
      const { files, leftOut } = (await import("./templates.ts")).renderProject(type, schema);
      for (const message of leftOut) await context.note({ code: "template_left_out", message });
      const project = new Project(world, spec.workspace, context);
      return {
        snapshot: await project.commit({ files, deleted: [] }, `Render ${type.name}`),
        name: schema.project.kebab,
        entities: schema.entities.map(({ pascal }) => pascal),
        files: files.length,
        tour: await world.blobs.put(tour(type, files)),
      };
    },
  };
}

function tour(type: ProjectType, files: readonly ProjectFile[]): string {
  const isProtected = matching(type.protected);
  const listed = files.map(({ path }) =>
    isProtected(path) ? `- ${path} (may not be changed)` : `- ${path}`,
  );
  const shown = type.show
    .map((pattern) => matching([pattern]))
    .flatMap((isShown) => files.filter(({ path }) => isShown(path)));
  return [
    type.guidance.trim(),
    `These must pass:\n${type.build.map(({ dir, run }) => `- in ${dir || "."}: ${run}`).join("\n")}`,
    `The project's files:\n${listed.join("\n")}`,
    showFiles([...new Set(shown)].map(({ path, content }) => ({ path, text: String(content) }))),
  ]
    .filter(Boolean)
    .join("\n\n");
}
