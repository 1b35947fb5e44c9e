// The text of a memory folder's generated files. Only a table's rows and a log's new entries are
// Drover's to write, so whatever else a person put there stays.

export interface Row {
  readonly name: string;
  /** Relative to the index. */
  readonly link: string;
  /** Null keeps what the index already says. */
  readonly description: string | null;
}

export type Table = "Domain" | "File";

const cell = (text: string): string =>
  text
    .replace(/\s+/g, " ")
    .replace(/(?<!\\)\|/g, "\\|")
    .trim();

const encode = (link: string): string =>
  link.replace(/[ ()|]/g, (it) => `%${it.charCodeAt(0).toString(16)}`);

const headerOf = (table: Table): RegExp =>
  new RegExp(`^\\|\\s*(Sub-?)?${table}\\s*\\|\\s*Description\\s*\\|\\s*$`, "i");

/** Whether an index has a table that can be regenerated, as opposed to being a person's own list. */
export function isGenerated(index: string): boolean {
  return index
    .split("\n")
    .some((line) => headerOf("Domain").test(line) || headerOf("File").test(line));
}

/** The index with `rows` as that table's. A row that links elsewhere, or to nothing, is kept. */
export function withTable(index: string, table: Table, rows: readonly Row[]): string {
  const lines = index.trimEnd().split("\n");
  const header = lines.findIndex((line) => headerOf(table).test(line));
  if (header < 0 && rows.length === 0) return index;
  if (header < 0) {
    const empty = `${index.trimEnd()}\n\n| ${table} | Description |\n|------|-------------|`;
    return withTable(empty, table, rows);
  }
  const after = lines.findIndex((line, at) => at > header && !line.startsWith("|"));
  const end = after < 0 ? lines.length : after;
  const old = lines.slice(header + 2, end);
  const linkOf = (line: string): string => /^\|\s*\[.*?\]\((?:\.\/)?(.*?)\)/.exec(line)?.[1] ?? "";
  const said = (link: string): string =>
    old.find((line) => linkOf(line) === link)?.split(/(?<!\\)\|/)[2] ?? "";
  const fresh = rows.map(({ name, link, description }) => {
    const text = cell(description ?? said(encode(link))) || "—";
    return `| [${cell(name)}](${encode(link)}) | ${text} |`;
  });
  const isOwn = table === "File" ? /^[^/:]+\.md$/ : /^[^/:.][^/:]*\/(index\.md)?$/;
  const kept = old.filter((line) => !isOwn.test(linkOf(line)));
  return `${[...lines.slice(0, header + 2), ...fresh, ...kept, ...lines.slice(end)].join("\n")}\n`;
}

/** The log with today's entries on top. Older ones are never rewritten. */
export function withEntries(log: string, day: string, entries: readonly string[]): string {
  const lines = log.trimEnd().split("\n");
  const found = lines.findIndex((line) => line.startsWith("## "));
  const before = (found < 0 ? lines : lines.slice(0, found)).join("\n").trimEnd();
  const older = found < 0 ? "" : lines.slice(found).join("\n");
  const heading = `## ${day}`;
  const rest = older.startsWith(heading) ? older.slice(heading.length).trimStart() : `\n${older}`;
  return `${`${before}\n\n${heading}\n\n${entries.join("\n")}\n${rest}`.trimEnd()}\n`;
}
