/** Flags for a patch that only a program reads. */
export const BARE_PATCH = ["--unified=0", "--no-color", "--no-ext-diff", "--no-textconv"];

export const addedLines = (patch: string): string[] => patch.match(/^\+.*$/gm) ?? [];
