import type { ReactNode } from "react";
import type { Run } from "../../../client/index.ts";
import { Field, type Fields, FormDialog, sendOnCtrlEnter } from "../../parts/dialog.tsx";
import { api } from "../../session.ts";

export type Planned = NonNullable<Run["goal"]>["changes"][number];

type Sent = Parameters<typeof api.editPlan>[1]["changes"][number];

/** It holds the plan as it was when the dialog was opened, so that a newer one is never overwritten. */
export interface Edit {
  readonly offer: string;
  readonly changes: readonly Planned[];
  /** Absent for a new one. */
  readonly change?: Planned;
  readonly removes?: true;
}

const asSent = ({ key, request = "", after, repo }: Planned): Sent => ({
  key,
  request,
  after,
  repo,
});

function changesAfter({ changes, change, removes }: Edit, fields: Fields): Sent[] {
  if (change && removes) {
    const past = (key: string): readonly string[] => (key === change.key ? change.after : [key]);
    return changes
      .filter((it) => it !== change)
      .map((it) => ({ ...asSent(it), after: it.after.flatMap(past) }));
  }
  const written: Sent = {
    key: change?.key ?? fields.key ?? "",
    request: fields.text ?? "",
    after: changes.flatMap(({ key }) => (fields[`after ${key}`] ? key : [])),
    repo: fields.repo,
  };
  const kept = changes.map((it) => (it === change ? written : asSent(it)));
  return change ? kept : [...kept, written];
}

export function PlanDialog(props: { run: string; edit: Edit; onClose(): void }): ReactNode {
  const { run, edit, onClose } = props;
  const { offer, changes, change, removes } = edit;
  const others = changes.filter((it) => it !== change);
  return (
    <FormDialog
      title={change ? `${removes ? "Remove" : "Edit"} ${change.key}` : "Add a change to the plan"}
      about={`${run} ${offer}`}
      verb={removes ? "Remove it" : "Save"}
      danger={removes}
      done="The plan is changed. It still waits to be accepted."
      send={(fields, key) =>
        api.editPlan(run, { key: offer, changes: changesAfter(edit, fields) }, { key })
      }
      onClose={onClose}
    >
      {removes ? (
        <p>What came after it will come after the changes that it followed.</p>
      ) : (
        <>
          <Field label="Its request, with a title on the first line">
            <textarea
              name="text"
              rows={8}
              required
              defaultValue={change?.request}
              onKeyDown={sendOnCtrlEnter}
            />
          </Field>
          {!change && (
            <Field label="A short name for it">
              <input name="key" required placeholder="receipts" />
            </Field>
          )}
          <Field label="Repository">
            <input name="repo" required defaultValue={(change ?? changes[0])?.repo} />
          </Field>
          {others.length > 0 && (
            <fieldset className="choices">
              <legend>Comes after</legend>
              <div>
                {others.map(({ key, title }) => (
                  <label key={key} className="tick">
                    <input
                      type="checkbox"
                      name={`after ${key}`}
                      defaultChecked={change?.after.includes(key)}
                    />
                    {title}
                  </label>
                ))}
              </div>
            </fieldset>
          )}
        </>
      )}
    </FormDialog>
  );
}
