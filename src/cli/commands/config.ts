import { editSetting, listSettings, type Setting } from "../../app/config/settings.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { type Style, safe } from "../render/style.ts";

const shown = (value: unknown): string =>
  safe(typeof value === "string" ? value : JSON.stringify(value));

function table(style: Style, settings: readonly Setting[]): string[] {
  return style.table(
    settings.map(({ key, value, source }) => [safe(key), shown(value), style.dim(safe(source))]),
  );
}

export async function list(invocation: Invocation, key: string | undefined): Promise<number> {
  const { settings, unapproved } = await listSettings(invocation, key);
  invocation.print({ settings, unapproved }, (style) => [
    ...table(style, settings),
    ...unapproved.map(({ file, settings: asked }) =>
      style.yellow(
        safe(
          `Not in force until \`drover trust\` approves ${file}: ${Object.keys(asked).join(", ")}`,
        ),
      ),
    ),
  ]);
  return EXIT.succeeded;
}

/** A key that is not set prints nothing, and one with keys under it prints them all. */
export async function get(invocation: Invocation, key: string): Promise<number> {
  const { settings } = await listSettings(invocation, key);
  const exact = settings.find((setting) => setting.key === key);
  invocation.print(exact ?? { key, value: null, source: null, settings }, (style) =>
    exact ? [shown(exact.value)] : table(style, settings),
  );
  return EXIT.succeeded;
}

export async function set(
  invocation: Invocation,
  key: string,
  text: string | null,
  { user = false }: { user?: boolean },
): Promise<number> {
  const { file, approved } = await editSetting(invocation, { key, text, user });
  invocation.print({ key, file, approved }, () => [
    safe(`${text === null ? "Unset" : "Set"} ${key} in ${file}`),
    ...(approved
      ? []
      : ["That file has other settings that are not approved. `drover trust --show` lists them."]),
  ]);
  return EXIT.succeeded;
}

export function unset(
  invocation: Invocation,
  key: string,
  flags: { user?: boolean },
): Promise<number> {
  return set(invocation, key, null, flags);
}
