import type { World } from "../../../adapters/files/world.ts";
import { takeSnapshot } from "../../../adapters/workspace/snapshot.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { EffectContext, HandlerOf } from "../../../kernel/effect.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { clip, some } from "../../../kernel/text.ts";
import type { applyEdits, parseReply, Received } from "../machine/contracts.ts";
import { type Blocks, type Edit, parseBlocks } from "./blocks.ts";
import { Project } from "./project.ts";
import { thaw } from "./project-type.ts";
import { vet } from "./vet.ts";

type Spec = ReturnType<typeof parseReply.spec>;

interface Reading {
  readonly facts: Received | null;
  readonly problem: Reason | null;
}

const MAX_TOLD = 20;

const FORMAT =
  "Send each file whole between the lines `@@@ file PATH` and `@@@ end`, and close the reply with the line `@@@ done`.";

export function parseHandler(world: World): HandlerOf<typeof parseReply> {
  return {
    async perform(spec, context) {
      const { workspace, completed, earlier } = spec;
      const worktree = await openWorktree(world, workspace, context);
      const snapshot = await takeSnapshot(worktree, workspace, context, []);
      if (!completed) return { snapshot, problem: null, facts: earlier };
      const blocks = parseBlocks(spec.reply ? await world.blobs.get(spec.reply) : "");
      if (blocks.repeated.length > 0) {
        const message = `The model sent ${clip(some(blocks.repeated), 300)} more than once. The last version counts.`;
        await context.note({ code: "block_repeated", message });
      }
      const reading =
        spec.expect === "schema"
          ? await readDesign(world, blocks)
          : await readEdits(world, spec, blocks, context);
      return { snapshot, ...reading };
    },
  };
}

async function readDesign(world: World, { edits }: Blocks): Promise<Reading> {
  const text = edits.findLast(({ path }) => /\.(ya?ml|json)$/.test(path))?.text;
  if (!text) {
    const message = `The reply holds no whole schema.yaml. ${FORMAT}`;
    return { facts: null, problem: { code: "output_invalid", message } };
  }
  const schema = (await import("./schema.ts")).readSchema(text, "schema.yaml");
  if ("problems" in schema) {
    const lines = [...schema.problems.map((it) => clip(it, 400)), "Send all of schema.yaml again."];
    return { facts: null, problem: { code: "invalid_schema", message: lines.join("\n") } };
  }
  const summary = some(schema.entities.map(({ pascal }) => pascal));
  return { facts: { blob: await world.blobs.put(text), summary }, problem: null };
}

async function readEdits(
  world: World,
  spec: Spec,
  blocks: Blocks,
  context: EffectContext,
): Promise<Reading> {
  const project = new Project(world, spec.workspace, context);
  const { accepted, refused, loosens, rewrites } = await vet(blocks.edits, {
    secrets: world.secrets,
    type: await thaw(world, spec.type),
    existing: [...(await project.files()).keys()],
    read: (path) => project.read(path),
    // The templates' tests may be fitted to new rules as those are written, but not to get a pass.
    settled:
      spec.expect === "patch" && spec.rendered
        ? [...(await project.files(spec.rendered)).keys()]
        : [],
    earlier: spec.earlier ? await storedEdits(world, spec.earlier.blob) : [],
  });
  for (const message of rewrites.slice(0, MAX_TOLD))
    await context.note({ code: "test_rewritten", message });
  const paths = accepted.map(({ path }) => path);
  const facts = {
    blob: await world.blobs.put(JSON.stringify(accepted)),
    summary: some(paths, 3) || "nothing to add",
  };
  const faults = [...refused, ...gapsIn(blocks)];
  if (faults.length === 0 && spec.expect === "patch" && accepted.length === 0)
    faults.push("The patch changes nothing, so the build would fail as before.");
  if (faults.length === 0) return { facts, problem: null };

  const kept =
    paths.length > 0 ? [`These are kept, and need not be sent again: ${some(paths, 40)}.`] : [];
  const message = [...faults.slice(0, MAX_TOLD), ...kept, FORMAT].join("\n");
  return { facts, problem: { code: loosens ? "checks_loosened" : "output_invalid", message } };
}

function gapsIn({ edits, unclosed, strayEnd, done }: Blocks): string[] {
  const gaps = unclosed.map(
    (path) => `The block for ${clip(path, 200)} has no \`@@@ end\`, so it was not taken.`,
  );
  if (strayEnd)
    gaps.push("A block ended that had not begun. If the reply was very long, its start was lost.");
  if (done) return gaps;
  return edits.length + gaps.length === 0
    ? ["The reply holds no file blocks, and edits on disk do not count."]
    : [...gaps, "The reply does not end with `@@@ done`, so it may have been cut off."];
}

async function storedEdits({ blobs }: World, hash: string): Promise<Edit[]> {
  return JSON.parse(await blobs.get(hash)) as Edit[];
}

/** Doing it twice makes the same tree. */
export function applyHandler(world: World): HandlerOf<typeof applyEdits> {
  return {
    async perform({ workspace, edits: hash, message }, context) {
      const edits = await storedEdits(world, hash);
      if (edits.length === 0) return { snapshot: workspace.snapshot, stat: "no changes" };
      const project = new Project(world, workspace, context);
      const before = await project.files();
      const files = edits.flatMap(({ path, text }) =>
        text === null
          ? []
          : { path, content: Buffer.from(text), executable: before.get(path)?.executable ?? false },
      );
      const deleted = edits.flatMap(({ path, text }) => (text === null ? path : []));
      const snapshot = await project.commit({ files, deleted }, message);
      const range = [workspace.snapshot.commit, snapshot.commit];
      const stat = await project.git.run(["diff-tree", "-r", "--shortstat", ...range]);
      return { snapshot, stat: stat.trim() };
    },
  };
}
