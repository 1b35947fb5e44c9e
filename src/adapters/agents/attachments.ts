import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentSpec } from "../../steps/agent.ts";
import { ATTACHMENTS_DIR, tellsOfAttachments } from "../../steps/attachment.ts";
import type { World } from "../files/world.ts";
import type { Image } from "./driver.ts";

/** Writes out the attachments that a turn's prompt tells of, and gives the images among them. */
export async function layOutAttachments(
  { blobs }: World,
  { workspace, prompt }: Pick<AgentSpec, "workspace" | "prompt">,
): Promise<Image[]> {
  const { attachments, documentsDir } = workspace;
  if (!attachments || !tellsOfAttachments(prompt)) return [];
  const dir = join(documentsDir, ATTACHMENTS_DIR);
  // An earlier agent may have edited one, or left a link in its place.
  await rm(dir, { recursive: true, force: true });
  await mkdir(dir);
  const images: Image[] = [];
  for (const { name, image: mediaType, blob } of attachments) {
    const [path, data] = [join(dir, name), await blobs.get(blob)];
    await writeFile(path, data, "base64");
    if (mediaType) images.push({ path, mediaType, data });
  }
  return images;
}
