"use client";

import { EditPage } from "../../../../ui/FormPage";
import { useRecordId, useResource } from "../../params";

export default function Page() {
  return <EditPage resource={useResource()} id={useRecordId()} />;
}
