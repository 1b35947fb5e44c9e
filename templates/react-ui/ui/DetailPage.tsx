import { useState } from "react";
import { Link } from "../navigation";
import { ActionButton, DeleteButton } from "./buttons";
import { FieldValue } from "./FieldValue";
import { Loaded } from "./Loaded";
import type { Field, Related, Resource, Row } from "./model";
import { Page } from "./Page";
import { useRecord } from "./queries";
import { RecordTable, type TableQuery } from "./RecordTable";
import { resourceAt, titleOf } from "./resources";

export function DetailPage({ resource, id }: { resource: Resource; id: number }) {
  const { path, pluralLabel, fields, actions, related, Panel } = resource;
  return (
    <Loaded query={useRecord(path, id)}>
      {(row) => (
        <Page
          title={titleOf(resource, row)}
          back={{ href: `/${path}`, label: pluralLabel }}
          actions={
            <>
              {actions?.map(
                (it) =>
                  (it.when?.(row) ?? true) && <ActionButton key={it.name} resource={resource} row={row} action={it} />,
              )}
              <Link href={`/${path}/${id}/edit`} className="button">
                Edit
              </Link>
              <DeleteButton resource={resource} row={row} />
            </>
          }
        >
          <div className="card">
            <Details fields={fields} row={row} />
          </div>
          {Panel && <Panel row={row} />}
          {related?.map((it) => (
            <RelatedRecords key={`${it.path} ${it.key}`} related={it} id={id} />
          ))}
        </Page>
      )}
    </Loaded>
  );
}

export function Details({ fields, row }: { fields: readonly Field[]; row: Row }) {
  return (
    <dl className="details">
      {fields.map((field) => (
        <div key={field.key} data-type={field.type}>
          <dt>{field.label}</dt>
          <dd>
            <FieldValue field={field} row={row} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function RelatedRecords({ related: { label, path, key }, id }: { related: Related; id: number }) {
  const resource = resourceAt(path);
  const field = resource.fields.find((it) => it.key === key);
  const [query, setQuery] = useState<TableQuery>({ [`${key}.eq`]: String(id), limit: "10" });
  return (
    <section aria-label={label}>
      <div className="section-heading">
        <h2>{label}</h2>
        {!field?.readonly && (
          <Link href={`/${path}/new?${key}=${id}`} className="button">
            Add {resource.label.toLowerCase()}
          </Link>
        )}
      </div>
      <RecordTable
        resource={resource}
        query={query}
        onChange={(changes) => setQuery({ ...query, ...changes })}
        without={field?.type === "reference" ? key : undefined}
      />
    </section>
  );
}
