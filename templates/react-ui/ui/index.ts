// What to build your own panels and pages from. With the classes "card", "toolbar", "button",
// "button primary", "button danger", "badge" and "muted", they will match the rest.

// request<T>("POST", "orders/3/refund", body) calls /api, and throws an ApiError if it is refused.
export { ApiError, request } from "./api";
// useRecords(path, { status: "open", sort: "-total", limit: "5" }).data is { rows, total }.
// useRecord(path, id).data is a Row. useWrite(send) is a mutation that then refreshes every query.
export { useRecord, useRecords, useWrite } from "./queries";
// resourceAt("orders") is its Resource, and titleOf(resource, row) is what a record is called.
export { resourceAt, titleOf } from "./resources";
// <Dialog title="Refund" onClose={close}>…</Dialog> is a modal, open while it is rendered.
export { Dialog } from "./Dialog";
// <FieldValue field={field} row={row} /> shows money, dates, links and references as the tables do.
export { FieldValue } from "./FieldValue";
// <Loaded query={query}>{(data) => …}</Loaded> deals with waiting and with failure.
export { Loaded } from "./Loaded";
// <Page title="Sales" actions={buttons}>…</Page> is a page's heading and frame.
export { Page } from "./Page";
// <Picker path="products" label="Product" ids={ids} onChange={setIds} multiple /> searches the API.
export { Picker } from "./Picker";
// <RecordForm fields={fields} submitLabel="Send" onSubmit={async (values) => …} onCancel={close} />
export { RecordForm } from "./RecordForm";
// <RecordTable resource={resource} query={query} onChange={merge} /> sorts and pages.
export { RecordTable } from "./RecordTable";
// <Link href="/orders/3">, and useNavigate() for a function that goes to such a path.
export { Link, useNavigate } from "../navigation";
export type { Action, Field, Resource, Row, Values } from "./model";
