/** One line of at most `length` characters, for a place where text must stay small. */
export function clip(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, length * 4)
    .replace(/\s+/g, " ")
    .trim();
  const characters = [...line];
  return characters.length <= length ? line : `${characters.slice(0, length - 1).join("")}…`;
}

/** As `clip`, but it ends at the end of a word, unless that loses most of it: some scripts have no spaces. */
export function clipWords(text: string, length: number): string {
  const line = clip(text, length + 2);
  if ([...line].length <= length) return line;
  const words = /^(.*[^\s,;:.])[,;:.]*\s/u.exec([...line].slice(0, length).join(""))?.[1];
  return words && words.length > length / 3 ? `${words}…` : clip(line, length);
}

/** At most `length` characters of a text, with its lines kept. */
export function excerpt(text: string, length: number): string {
  const trimmed = text.trim();
  if (trimmed.length <= length) return trimmed;
  return `${[...trimmed.slice(0, length + 1)].slice(0, -1).join("")}…`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

/** The first few of a list, in words. */
export function some(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** A piece of code in a sentence. */
export const ticked = (text: string): string => `\`${text.replaceAll("`", "'")}\``;

/** One word of a shell command that is printed for a person to run. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The last name in a path, by which a repository is called. */
export const lastPart = (path: string): string => path.split("/").at(-1) ?? path;

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
