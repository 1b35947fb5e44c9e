import { addCommands } from "./commands.ts";

/** Each remedy in it is given what to type for it. */
export function toJson(document: unknown, indent?: number): string {
  const plain = JSON.stringify(document, null, indent);
  // A replacer is called for every value, which doubles the cost.
  return plain.includes('"remedies"') ? JSON.stringify(document, addCommands, indent) : plain;
}

/** A document that is one long list, with an item on each line. Nothing is printed if a page fails. */
export async function printList(name: string, pages: AsyncIterable<unknown[]>): Promise<void> {
  const parts: Buffer[] = [];
  for await (const page of pages) {
    const lines = page.map((item) => toJson(item)).join(",\n  ");
    if (lines) parts.push(Buffer.from(`${parts.length > 0 ? "," : ""}\n  ${lines}`));
  }
  const [opening, closing] = [`{${JSON.stringify(name)}: [`, parts.length > 0 ? "\n]}\n" : "]}\n"];
  for (const part of [opening, ...parts, closing]) process.stdout.write(part);
}
