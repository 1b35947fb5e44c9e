import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { blobPath } from "../../adapters/files/paths.ts";
import type { Home } from "../../app/home.ts";
import type { Described } from "../../app/kind.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { LINK_FILE } from "./machine/contracts.ts";
import type { GenerateFacts, GenerateOutline } from "./machine/outline.ts";

export type GenerateView = GenerateFacts & {
  /** Signed for a bucket, and `file:` for a folder. */
  readonly link: string | null;
};

export function describeJob({ id, summary }: RunListing, home: Home): Described {
  const { generate, archive, repository, schema } = summary as Partial<GenerateOutline>;
  if (!generate) return { facts: null };
  const { upload } = generate;
  const link =
    upload && (upload.expiresAt ? signedLink(home, id) : pathToFileURL(upload.location).href);
  return {
    facts: { ...generate, link } satisfies GenerateView,
    files: {
      ...(archive && { archive }),
      ...(repository && { repository }),
      ...(schema && { schema: blobPath(home.blobs, schema) }),
    },
  };
}

function signedLink(home: Home, id: string): string | null {
  const file = join(home.runDir(id), LINK_FILE);
  return existsSync(file) ? readFileSync(file, "utf8") : null;
}
