import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { describe, isRefusal } from "./api";

export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.error && isRefusal(query.error)) {
    return (
      <p role="alert" className="card empty">
        {describe(query.error)}
      </p>
    );
  }
  return (
    <>
      {query.error && (
        <p role="alert" className="alert">
          {describe(query.error)}
          <button type="button" className="button" onClick={() => query.refetch()}>
            Try again
          </button>
        </p>
      )}
      {query.isPending && (
        <p role="status" className="empty">
          Loading…
        </p>
      )}
      {query.data !== undefined && children(query.data)}
    </>
  );
}
