import { formatBlock } from "./blocks.ts";

/** About 40,000 tokens. */
const MAX_SHOWN_CHARS = 160_000;

/** Files for a prompt, in the form that the reply must take. The earlier ones get the room first. */
export function showFiles(files: readonly { path: string; text: string }[]): string {
  let room = MAX_SHOWN_CHARS;
  const shown = files.filter(({ text }) => {
    const fits = text.length <= room && !text.includes("\0");
    if (fits) room -= text.length;
    return fits;
  });
  const rest = files.filter((file) => !shown.includes(file)).map(({ path }) => path);
  const note = `Not shown, but in your working directory: ${rest.join(", ")}.`;
  return [...shown.map(formatBlock), ...(rest.length > 0 ? [note] : [])].join("\n\n");
}
