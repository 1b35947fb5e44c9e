"use client";

import { NewPage } from "../../../ui/FormPage";
import { useResource } from "../params";

export default function Page() {
  return <NewPage resource={useResource()} />;
}
