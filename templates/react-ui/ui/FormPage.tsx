import { toast } from "sonner";
import { useNavigate, useSearch } from "../navigation";
import { request } from "./api";
import { Details } from "./DetailPage";
import { Loaded } from "./Loaded";
import type { Resource, Values } from "./model";
import { Page } from "./Page";
import { useRecord, useWrite } from "./queries";
import { RecordForm } from "./RecordForm";
import { titleOf } from "./resources";

/** With `?order_id=3`, it starts with that order chosen, and goes back to it. */
export function NewPage({ resource }: { resource: Resource }) {
  const { path, label, pluralLabel, fields } = resource;
  const navigate = useNavigate();
  const [search] = useSearch();
  const parent = fields.find(({ key, target }) => target && Number(search.get(key)) > 0);
  const initial = parent && { [parent.key]: Number(search.get(parent.key)) };
  const origin = parent && `/${parent.target}/${initial?.[parent.key]}`;
  const write = useWrite((values: Values) => request("POST", path, values), { refetch: false });

  async function save(values: Values) {
    const row = await write.mutateAsync(values);
    toast.success(`Created ${titleOf(resource, row)}`);
    navigate(origin ?? `/${path}/${row.id}`);
  }

  return (
    <Page title={`New ${label.toLowerCase()}`} back={{ href: `/${path}`, label: pluralLabel }}>
      <div className="card narrow">
        <RecordForm
          fields={fields}
          initial={initial}
          submitLabel="Create"
          onSubmit={save}
          onCancel={() => navigate(origin ?? `/${path}`)}
        />
      </div>
    </Page>
  );
}

export function EditPage({ resource, id }: { resource: Resource; id: number }) {
  const { path, fields } = resource;
  const navigate = useNavigate();
  const record = useRecord(path, id);
  const href = `/${path}/${id}`;
  const fixed = fields.filter(({ readonly }) => readonly);
  const write = useWrite((values: Values) => request("PUT", `${path}/${id}`, values));

  async function save(values: Values) {
    toast.success(`Saved ${titleOf(resource, await write.mutateAsync(values))}`);
    navigate(href);
  }

  return (
    <Loaded query={record}>
      {(row) => (
        <Page title={`Edit ${titleOf(resource, row)}`} back={{ href, label: titleOf(resource, row) }}>
          <div className="card narrow">
            {fixed.length > 0 && <Details fields={fixed} row={row} />}
            {/* A form that started from the cache would save old values over newer ones. */}
            {record.isFetchedAfterMount && (
              <RecordForm
                fields={fields}
                initial={row}
                submitLabel="Save"
                onSubmit={save}
                onCancel={() => navigate(href)}
              />
            )}
          </div>
        </Page>
      )}
    </Loaded>
  );
}
