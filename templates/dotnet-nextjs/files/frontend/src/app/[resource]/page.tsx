"use client";

import { ListPage } from "../../ui/ListPage";
import { useResource } from "./params";

export default function Page() {
  return <ListPage resource={useResource()} />;
}
