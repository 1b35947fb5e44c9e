"use client";

import { DetailPage } from "../../../ui/DetailPage";
import { useRecordId, useResource } from "../params";

export default function Page() {
  return <DetailPage resource={useResource()} id={useRecordId()} />;
}
