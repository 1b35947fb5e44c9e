import { notFound, useParams } from "next/navigation";
import { RESOURCES } from "../../resources";

export function useResource() {
  const { resource } = useParams<{ resource: string }>();
  return RESOURCES.find(({ path }) => path === resource) ?? notFound();
}

export function useRecordId() {
  const { id } = useParams<{ id: string }>();
  return /^\d+$/.test(id) ? Number(id) : notFound();
}
