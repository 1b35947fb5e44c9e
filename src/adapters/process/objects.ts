/** Objects are looked for only this far from the end, which bounds the search. */
const SEARCHED_CHARS = 1_000_000;

export type Json = Record<string, unknown>;

/** The outermost `{…}` in a text that are valid JSON, in order. Prose and fences around them are fine. */
export function objectsIn(whole: string): Json[] {
  const text = whole.slice(-SEARCHED_CHARS);
  const found: Json[] = [];
  const opening = /\{\s*["}]/g;
  for (
    let tries = 0, start = opening.exec(text);
    start && tries < 200;
    start = opening.exec(text)
  ) {
    const end = closingBrace(text, start.index);
    try {
      found.push(JSON.parse(text.slice(start.index, end)) as Json);
      opening.lastIndex = end;
    } catch {
      tries++;
    }
  }
  return found;
}

function closingBrace(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let index = start; index < text.length; index++) {
    const mark = text[index];
    if (mark === "\\") index++;
    else if (mark === '"') quoted = !quoted;
    else if (!quoted && mark === "{") depth++;
    else if (!quoted && mark === "}" && --depth === 0) return index + 1;
  }
  return text.length;
}
