import { realpath } from "node:fs/promises";
import { isMap, parseDocument } from "yaml";
import { readText, writeDurably } from "../../effects/files/durable.ts";
import { findRepository, requireRepository } from "../../effects/git/repository.ts";
import { InputError } from "../../kernel/errors.ts";
import { plainText } from "../../machines/change/documents/markdown.ts";
import type { Place } from "../app.ts";
import { Home } from "../home.ts";
import { detectCheck, detectSetup } from "../toolchain/detect.ts";
import { checked, fileLayer, type Layer, typedValue, unknownKey } from "./layer.ts";
import { loadLayers, repoConfigFile } from "./load.ts";
import { schemaAt } from "./schema.ts";
import { leaves, merge, type Tree } from "./tree.ts";

export interface Setting {
  readonly key: string;
  readonly value: unknown;
  /** `default`, `detected`, a file's path or a variable's name. */
  readonly source: string;
}

/** What these govern is not any one repository's, or is not for it to say. */
const OWN_ONLY = ["keep_awake", "keep_logs", "linear", "notify", "operator", "slack"];

/** Each setting in force here, or those at and under `key`. */
export async function listSettings({ cwd, env }: Place, key?: string): Promise<Setting[]> {
  const prefix = key === undefined ? "" : `${knownPath(key).join(".")}.`;
  const location = await findRepository(cwd, env);
  const detected: Layer = {
    source: "detected",
    tree: {
      check: location && detectCheck(location)?.command,
      setup: location && detectSetup(location)?.command,
    },
  };
  const repoFile = location && repoConfigFile(location.root);
  const settings = new Map<string, Setting>();
  for (const { source, tree } of [detected, ...(await loadLayers(env, location?.root ?? null))]) {
    for (const [path, value] of leaves(merge({}, tree))) {
      if (source === repoFile && OWN_ONLY.includes(path[0] ?? "")) continue;
      settings.set(path.join("."), { key: path.join("."), value, source });
    }
  }
  return [...settings.values()]
    .filter((setting) => `${setting.key}.`.startsWith(prefix))
    .sort((a, b) => a.key.localeCompare(b.key));
}

/** Sets a key, or with null removes it. Comments stay, and nothing invalid is ever written. */
export async function editSetting(
  { cwd, env }: Place,
  edit: { key: string; text: string | null; user: boolean },
): Promise<string> {
  const file = edit.user
    ? new Home(env).configFile
    : repoConfigFile((await requireRepository(cwd, env)).root);
  const before = (await readText(file)) ?? "";
  const document = parseDocument(plainText(before));
  if (document.errors.length > 0 || (document.toJS() && !isMap(document.contents)))
    fileLayer(file, before);

  if (edit.text === null) {
    // An unknown key can be removed, since that is how such a file is mended.
    const written = edit.key.split(".");
    const path = document.hasIn(written) ? written : knownPath(edit.key);
    if (!document.hasIn(path)) return file;
    document.deleteIn(path);
  } else {
    const path = knownPath(edit.key);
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
  await writeDurably(await realpath(file).catch(() => file), String(document));
  return file;
}

function refuseOwnOnly(path: readonly string[], value: unknown): void {
  const key = path.join(".");
  if (!OWN_ONLY.includes(path[0] ?? "") && !(key === "forge.push" && value === true)) return;
  const message = `A repository's config cannot set that: ${key} is read from your own. Give the same command with --user.`;
  throw new InputError("invalid_config", message);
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
