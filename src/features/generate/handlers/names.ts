import pluralize from "pluralize";
import { capital } from "../../../kernel/text.ts";

/** One name in each of the cases that code uses. All but the label are ASCII. */
export interface Names {
  readonly label: string;
  readonly pascal: string;
  readonly camel: string;
  readonly snake: string;
  readonly kebab: string;
}

const MAX_NAME_CHARS = 48;

/** The Latin letters that are not a base and an accent. */
const SPELLINGS: Readonly<Record<string, string>> = {
  ...{ ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l" },
  ...{ đ: "d", ð: "d", þ: "th", ı: "i" },
};

function wordsOf(name: string): string[] {
  return name
    .normalize("NFKC")
    .replace(/['’]/g, "")
    .replace(/([\p{Ll}\d])(\p{Lu})/gu, "$1 $2")
    .replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1 $2")
    .split(/[\s_.-]+/)
    .filter(Boolean);
}

export function ascii(text: string): string {
  const plain = text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
  return plain.replace(/\P{ASCII}/gu, (letter) => SPELLINGS[letter] ?? letter);
}

/** Why this cannot be made a name in code, or null if it can. */
export function nameFault(name: string): string | null {
  const letters = wordsOf(name).map(ascii).join("");
  if (letters.length > MAX_NAME_CHARS) return `is longer than ${MAX_NAME_CHARS} letters`;
  if (/^[a-z][a-z\d]*$/.test(letters)) return null;
  return /\P{ASCII}/u.test(letters)
    ? "cannot be spelt in Latin letters. Name it in those, and give this as its `label`"
    : "must start with a letter, and hold only letters, digits, spaces, _ and -";
}

export function namesOf(name: string, label?: string): Names {
  const written = wordsOf(name);
  const words = written.map(ascii);
  const pascal = words.map(capital).join("");
  const spoken = written.map((word) => (/^\p{Lu}{2,}$/u.test(word) ? word : word.toLowerCase()));
  return {
    label: label ?? capital(spoken.join(" ")),
    pascal,
    camel: pascal.charAt(0).toLowerCase() + pascal.slice(1),
    snake: words.join("_"),
    kebab: words.join("-"),
  };
}

/** By the rules of English. A label in another script is left as it is. */
export function pluralOf({ snake, label }: Names): Names {
  const plural = (text: string): string =>
    /[a-z]$/i.test(ascii(text)) ? text.replace(/[^ _]+$/, (last) => pluralize(last)) : text;
  return namesOf(plural(snake), plural(label));
}
