import { useState } from "react";
import { toast } from "sonner";
import { useNavigate } from "../navigation";
import { describe, request } from "./api";
import { Dialog } from "./Dialog";
import type { Action, Resource, Row, Values } from "./model";
import { useWrite } from "./queries";
import { RecordForm } from "./RecordForm";
import { ownerOf, titleOf } from "./resources";

interface Props {
  resource: Resource;
  row: Row;
}

export function ActionButton({ resource, row, action: { name, label, confirm, fields } }: Props & { action: Action }) {
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const write = useWrite((values?: Values) => request("POST", `${resource.path}/${row.id}/${name}`, fields && values));

  async function run(values?: Values) {
    await write.mutateAsync(values);
    toast.success(`${label}: done`);
    close();
  }

  const press = () => (confirm || fields ? setAsking(true) : run().catch((error) => toast.error(describe(error))));
  return (
    <>
      <button type="button" className="button primary" disabled={write.isPending} onClick={press}>
        {label}
      </button>
      {isAsking && (
        <Dialog title={label} onClose={close}>
          {confirm && <p>{confirm}</p>}
          <RecordForm fields={fields ?? []} submitLabel={label} onSubmit={run} onCancel={close} />
        </Dialog>
      )}
    </>
  );
}

export function DeleteButton({ resource, row }: Props) {
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const navigate = useNavigate();
  const title = titleOf(resource, row);
  const write = useWrite(() => request("DELETE", `${resource.path}/${row.id}`), { refetch: false });
  const dependents = resource.related?.filter(({ cascades }) => cascades).map(({ label }) => label.toLowerCase()) ?? [];

  async function run() {
    await write.mutateAsync(undefined);
    toast.success(`Deleted ${title}`);
    navigate(ownerOf(resource, row) ?? `/${resource.path}`);
  }

  return (
    <>
      <button type="button" className="button danger" onClick={() => setAsking(true)}>
        Delete
      </button>
      {isAsking && (
        <Dialog title={`Delete ${title}?`} onClose={close}>
          <p>
            {dependents.length > 0 && `Its ${new Intl.ListFormat("en").format(dependents)} will be deleted too. `}
            This cannot be undone.
          </p>
          <RecordForm fields={[]} submitLabel="Delete" danger onSubmit={run} onCancel={close} />
        </Dialog>
      )}
    </>
  );
}
