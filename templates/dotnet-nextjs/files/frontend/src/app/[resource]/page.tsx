"use client";

import { notFound, useParams } from "next/navigation";
import { ResourcePage } from "../../ui/ResourcePage";
import { RESOURCES } from "../../ui/resources";

export default function Page() {
  const params = useParams<{ resource: string }>();
  const resource = RESOURCES.find(({ path }) => path === params.resource) ?? notFound();
  return <ResourcePage key={resource.path} resource={resource} />;
}
