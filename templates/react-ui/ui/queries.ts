import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { list, type Query, request } from "./api";
import { resourceAt, titleOf } from "./resources";

export function useRecords(path: string, query: Query, enabled = true) {
  return useQuery({
    queryKey: [path, "list", query],
    queryFn: () => list(path, query),
    placeholderData: keepPreviousData,
    enabled,
  });
}

export function useRecord(path: string, id: number) {
  return useQuery({ queryKey: [path, id], queryFn: () => request("GET", `${path}/${id}`) });
}

/** Gives a function that names any of these records. Callers with the same ids share one request. */
export function useTitles(path: string, ids: readonly number[]): (id: number) => string {
  const resource = resourceAt(path);
  const wanted = [...new Set(ids)].slice(0, 500);
  const { data } = useRecords(path, { id: wanted, limit: "500" }, wanted.length > 0 && resource.titleKey !== undefined);
  return (id) => titleOf(resource, data?.rows.find((row) => row.id === id) ?? { id });
}

/** A rule may have changed any record, so every query is stale after a write. */
export function useWrite<Input, Output>(send: (input: Input) => Promise<Output>, { refetch = true } = {}) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: send,
    onSuccess: () => client.invalidateQueries({ refetchType: refetch ? "active" : "none" }),
  });
}
