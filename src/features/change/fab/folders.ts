import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { readText } from "../../../adapters/files/durable.ts";
import { readUserText } from "../../../adapters/files/user-files.ts";
import {
  type Fields,
  fabFields,
  PLANNING_STAGES,
  RETIRED_STAGES,
} from "../../../app/config/fab-yaml.ts";
import { plainText } from "../../../kernel/markdown.ts";
import { isRecord } from "../../../kernel/record.ts";
import { intakeTitle } from "../machine/documents/intake.ts";
import { type Progress, STAGES, type StageState } from "../machine/stages.ts";
import { STATUS_FILE } from "../machine/status.ts";

const STATES: readonly StageState[] = ["pending", "active", "ready", "done", "failed", "skipped"];

/** Deep enough for `fab/changes/archive/2026/02` from the top of a repository. */
const MAX_DEPTH = 6;

/** A change folder as fab-kit wrote it, in any of its shapes. */
export interface FabFolder {
  readonly name: string;
  readonly dir: string;
  readonly title: string;
  /** `.status.yaml`, or no fields if it has a problem. */
  readonly status: Fields;
  /** In today's six stages. */
  readonly progress: Progress | null;
  /** Why its status cannot be read. */
  readonly problem: string | null;
  read(file: string): Promise<string | null>;
}

/** The change folders at and under `dir`, by name. With depth 1, the archive is left out. */
export async function findFolders(dir: string, depth = MAX_DEPTH): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  const isNamedSo = /^\d{6}-\w{4}-/.test(basename(dir)) && entries.length > 0;
  if (isNamedSo || entries.some(({ name }) => name === STATUS_FILE)) return [dir];
  const inner = entries.filter(
    (it) => depth > 0 && it.isDirectory() && !/^(\.|node_modules$)/.test(it.name),
  );
  const found: string[] = [];
  for (const { name } of inner) found.push(...(await findFolders(join(dir, name), depth - 1)));
  return found.sort((a, b) => (basename(a) < basename(b) ? -1 : 1));
}

export async function readFolder(dir: string): Promise<FabFolder> {
  const read = async (file: string): Promise<string | null> => {
    const text = await readText(join(dir, file));
    return text === null ? null : plainText(text);
  };
  const name = basename(dir);
  const text = await read(STATUS_FILE);
  const status = text === null ? "is missing" : fabFields(text);
  const progress = typeof status === "string" ? status : progressOf(status);
  const heading = intakeTitle((await intakeOf({ read })) ?? "");
  return {
    name,
    dir,
    title: heading ?? name.replace(/^\d{6}-\w{4}-/, "").replaceAll("-", " "),
    status: typeof status === "string" ? {} : status,
    progress: typeof progress === "string" ? null : progress,
    problem: typeof progress === "string" ? `${join(dir, STATUS_FILE)} ${progress}` : null,
    read,
  };
}

/** A folder is listed whatever its documents hold. One that is to be worked from must be decoded whole. */
export function exactly(folder: FabFolder): FabFolder {
  const read = async (file: string): Promise<string | null> => {
    const text = readUserText(join(folder.dir, file));
    return text === null ? null : plainText(text);
  };
  return { ...folder, read };
}

export async function intakeOf({ read }: Pick<FabFolder, "read">): Promise<string | null> {
  return (await read("intake.md")) ?? (await read("brief.md")) ?? read("proposal.md");
}

/** The lines of a folder's history that can be read. */
export function readHistory(text: string | null): Fields[] {
  return (text ?? "").split("\n").flatMap((line) => {
    try {
      const entry: unknown = JSON.parse(line.trim());
      return isRecord(entry) ? [entry] : [];
    } catch {
      return [];
    }
  });
}

/** A proposal is an intake, the planning stages fold into apply, and archive was hydrate's old name. */
function progressOf({ progress }: Fields): Progress | string {
  if (!isRecord(progress)) return "has no `progress` map";
  const stateOf = (key: string): StageState | undefined =>
    STATES.find((state) => state === String(progress[key]).trim().toLowerCase());
  const known = [...STAGES, ...RETIRED_STAGES];
  const odd = known.find((key) => Object.hasOwn(progress, key) && !stateOf(key));
  if (odd) return `says that ${odd} is "${progress[odd]}", which is none of ${STATES.join(", ")}`;
  if (!stateOf("apply")) return "says nothing of the apply stage";
  const plans = PLANNING_STAGES.some((key) => (stateOf(key) ?? "pending") !== "pending");
  return {
    intake: stateOf("intake") ?? stateOf("brief") ?? stateOf("proposal") ?? "done",
    apply: plans && stateOf("apply") === "pending" ? "active" : (stateOf("apply") ?? "pending"),
    review: stateOf("review") ?? "pending",
    hydrate: stateOf("hydrate") ?? stateOf("archive") ?? "pending",
    ship: stateOf("ship") ?? "pending",
    "review-pr": stateOf("review-pr") ?? "pending",
  };
}
