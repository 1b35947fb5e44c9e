import { type ReactNode, useEffect } from "react";
import type { Told } from "../remedies.ts";
import type { Data } from "../use-data.ts";
import { Reason } from "./reason.tsx";

interface PageProps {
  readonly title: string;
  readonly lead?: ReactNode;
  readonly aside?: ReactNode;
  readonly children: ReactNode;
}

export function Page({ title, lead, aside, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Drover`;
  }, [title]);
  return (
    <>
      <div className="page-head">
        <h1>{title}</h1>
        {aside}
        {lead && <div className="lead">{lead}</div>}
      </div>
      {children}
    </>
  );
}

export function Section(props: { title: string; total?: number; children: ReactNode }): ReactNode {
  return (
    <section className="section">
      <h2>
        {props.title}
        {props.total !== undefined && (
          <span className="tally">{props.total.toLocaleString("en")}</span>
        )}
      </h2>
      {props.children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <p className="strong">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({ reason }: { reason: Told | null }): ReactNode {
  if (!reason) return null;
  return (
    <div className="notice bad" role="alert">
      <Reason reason={reason} />
    </div>
  );
}

export function Loaded<T>(props: { data: Data<T>; children(value: T): ReactNode }): ReactNode {
  const { value, problem } = props.data;
  return (
    <>
      <Problem reason={problem} />
      {value !== undefined
        ? props.children(value)
        : !problem && <p className="loading">Loading…</p>}
    </>
  );
}

/** Names and values. A row with no value is left out. */
export function Facts({ rows }: { rows: Readonly<Record<string, ReactNode>> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(rows).map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

/** A box that scrolls, and so must take the focus for those who have only keys. */
export function Scroll(props: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <section className={`scroll ${props.className ?? ""}`} aria-label={props.label} tabIndex={0}>
      {props.children}
    </section>
  );
}
