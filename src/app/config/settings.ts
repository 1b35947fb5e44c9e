import { realpath } from "node:fs/promises";
import { isMap, parseDocument } from "yaml";
import { writeDurably } from "../../adapters/files/durable.ts";
import { readUserText } from "../../adapters/files/user-files.ts";
import { findRepository, requireRepository } from "../../adapters/git/repository.ts";
import { InputError } from "../../kernel/errors.ts";
import { plainText } from "../../kernel/markdown.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Place } from "../app.ts";
import { Home } from "../home.ts";
import { detectCheck, detectSetup } from "../toolchain/detect.ts";
import { approve, isApproved, keyOf, type Request } from "../trust/approvals.ts";
import { checked, fileLayer, type Layer, typedValue, unknownKey } from "./layer.ts";
import { loadLayers, repoConfigFile, requestIn } from "./load.ts";
import { OWN_ONLY } from "./reach.ts";
import { schemaAt } from "./schema.ts";
import { leaves, merge, type Tree } from "./tree.ts";

export interface Setting {
  readonly key: string;
  readonly value: unknown;
  /** `default`, `detected`, a file's path or a variable's name. */
  readonly source: string;
}

/** Each setting in force here, or those at and under `key`, and what waits for approval. */
export async function listSettings(
  { cwd, env }: Place,
  key?: string,
): Promise<{ settings: Setting[]; unapproved: readonly Request[] }> {
  const prefix = key === undefined ? "" : `${knownPath(key).join(".")}.`;
  const location = await findRepository(cwd, env);
  const detected: Layer = {
    source: "detected",
    tree: {
      check: location && detectCheck(location)?.command,
      setup: location && detectSetup(location)?.command,
    },
  };
  const { layers, unapproved } = await loadLayers(env, location?.root ?? null);
  const settings = new Map<string, Setting>();
  for (const { source, tree } of [detected, ...layers]) {
    for (const [path, value] of leaves(merge({}, tree))) {
      settings.set(path.join("."), { key: path.join("."), value, source });
    }
  }
  const listed = [...settings.values()]
    .filter((setting) => `${setting.key}.`.startsWith(prefix))
    .sort((a, b) => a.key.localeCompare(b.key));
  return { settings: listed, unapproved };
}

/**
 * Sets a key, or with null removes it. Comments stay, and nothing invalid is ever written. The
 * edit is the user's own, so it is approved unless the file asks for something else that is not.
 */
export async function editSetting(
  { cwd, env }: Place,
  edit: { key: string; text: string | null; user: boolean },
): Promise<{ file: string; approved: boolean }> {
  const file = edit.user
    ? new Home(env).configFile
    : repoConfigFile((await requireRepository(cwd, env)).root);
  const before = readUserText(file) ?? "";
  const document = parseDocument(plainText(before));
  if (document.errors.length > 0 || (document.toJS() && !isMap(document.contents)))
    fileLayer(file, before);

  // An unknown key can be removed, since that is how such a file is fixed.
  const written = edit.key.split(".");
  const path = edit.text === null && document.hasIn(written) ? written : knownPath(edit.key);
  const changes = edit.text !== null || document.hasIn(path);
  if (edit.text === null) {
    if (changes) document.deleteIn(path);
  } else {
    if (!edit.user) refuseOwnOnly(path, typedValue(path, edit.text));
    if (!isMap(document.contents)) document.contents = null;
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth);
      if (document.hasIn(parent) && !isMap(document.getIn(parent)))
        document.setIn(parent, document.createNode({}));
    }
    document.setIn(path, typedValue(path, edit.text));
    checked({ source: "Nothing was written", tree: document.toJS() as Tree });
  }
  // A config file is often a link into a folder of dotfiles.
  if (changes) await writeDurably(await realpath(file).catch(() => file), String(document));
  return { file, approved: edit.user || (await approveEdit(env, file, String(document), path)) };
}

async function approveEdit(
  env: NodeJS.ProcessEnv,
  file: string,
  text: string,
  path: readonly string[],
): Promise<boolean> {
  let request: Request | undefined;
  try {
    request = requestIn(env, file, text);
  } catch (error) {
    // A file with several mistakes is fixed one key at a time.
    if (error instanceof InputError) return false;
    throw error;
  }
  if (request && !(await isApproved(env, request, keyOf(path)))) return false;
  if (request) await approve(env, request);
  return true;
}

function refuseOwnOnly(path: readonly string[], value: unknown): void {
  const key = path.join(".");
  if (!OWN_ONLY.includes(path[0] ?? "") && !(key === "forge.push" && value === true)) return;
  const message = `A repository's config cannot set that: ${key} is read from your own.`;
  throw new InputError("invalid_config", message, {
    remedies: [remedy("Set it in your own config", "repeat_with", { user: true })],
  });
}

/** A name of the user's own, such as a model's under `prices`, may itself hold dots. */
function knownPath(key: string): string[] {
  const parts = key.split(".");
  const [map = "", ...rest] = parts;
  if (map === "checks" && rest.length > 0) return [map, rest.join(".")];
  if (map === "prices" && rest.length > 1 && schemaAt([map, "", rest.at(-1) ?? ""])) {
    return [map, rest.slice(0, -1).join("."), ...rest.slice(-1)];
  }
  if (map === "prices" && rest.length > 0) return [map, rest.join(".")];
  const wrong = parts.findIndex((_, index) => !schemaAt(parts.slice(0, index + 1)));
  if (wrong < 0) return parts;
  throw new InputError("invalid_config", unknownKey(parts.slice(0, wrong), parts[wrong] ?? ""));
}
