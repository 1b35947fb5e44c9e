// All that the shared pages need of the router.

import type { ComponentProps } from "react";
import { Link as RouterLink, useLocation, useSearchParams } from "react-router";

export { useNavigate } from "react-router";

export function Link({ href, ...props }: ComponentProps<"a"> & { href: string }) {
  return <RouterLink to={href} {...props} />;
}

export function usePath(): string {
  return useLocation().pathname;
}

/** Changing it adds nothing to the browser's history. */
export function useSearch(): [URLSearchParams, (next: URLSearchParams) => void] {
  const [search, setSearch] = useSearchParams();
  return [search, (next) => setSearch(next, { replace: true })];
}
