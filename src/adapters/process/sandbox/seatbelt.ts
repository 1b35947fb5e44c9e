import type { Access } from "./access.ts";

export const SEATBELT = "/usr/bin/sandbox-exec";

const SEATBELT_RULES = {
  write: ["allow file-read-data file-write*"],
  read: ["allow file-read-data", "deny file-write*"],
  hidden: ["deny file-read-data file-write*"],
};

/** The words that confine a command on macOS. The last rule that matches decides. */
export function seatbelt(first: readonly string[], rules: readonly Access[]): string[] {
  const lines = rules.flatMap(({ access, path }) =>
    SEATBELT_RULES[access].map((what) => `(${what} (subpath "${path.replace(/["\\]/g, "\\$&")}"))`),
  );
  return [SEATBELT, "-p", ["(version 1)", "(allow default)", ...first, ...lines].join("\n")];
}
