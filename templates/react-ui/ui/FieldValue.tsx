import { Link } from "../navigation";
import type { Field, Row } from "./model";
import { useTitles } from "./queries";
import { format, idsIn } from "./values";

interface Props {
  field: Field;
  row: Row;
  /** The table's rows, so that one request names all that a column refers to. */
  among?: readonly Row[];
}

export function FieldValue({ field, row, among = [row] }: Props) {
  const value = row[field.key] ?? "";
  if (String(value) === "") return <span className="muted">—</span>;
  if (field.target) {
    const all = among.flatMap((it) => idsIn(it[field.key]));
    return (
      <Links
        path={field.target}
        ids={idsIn(value)}
        all={all}
        className={field.type === "references" ? "badge" : undefined}
      />
    );
  }
  const text = format(field, value);
  if (field.type === "enum") return <span className="badge">{text}</span>;
  if (field.type === "email") return <a href={`mailto:${encodeURIComponent(text).replace("%40", "@")}`}>{text}</a>;
  if (field.type !== "url" || !/^https?:/i.test(text)) return text;
  return (
    <a href={text} target="_blank" rel="noreferrer">
      {text}
    </a>
  );
}

function Links({
  path,
  ids,
  all,
  className,
}: {
  path: string;
  ids: readonly number[];
  all: readonly number[];
  className?: string;
}) {
  const titleFor = useTitles(path, all);
  return (
    <span className="links">
      {ids.map((id) => (
        <Link key={id} href={`/${path}/${id}`} className={className}>
          {titleFor(id)}
        </Link>
      ))}
    </span>
  );
}
