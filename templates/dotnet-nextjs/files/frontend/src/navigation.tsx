// All that the shared pages need of the router.

import NextLink from "next/link";
import { useRouter, useSearchParams } from "next/navigation";
import type { ComponentProps } from "react";

export { usePathname as usePath } from "next/navigation";

/** A table has many links, and their pages hold no data to fetch ahead. */
export function Link(props: ComponentProps<"a"> & { href: string }) {
  return <NextLink prefetch={false} {...props} />;
}

export function useNavigate(): (href: string) => void {
  return useRouter().push;
}

/** Changing it adds nothing to the browser's history. */
export function useSearch(): [URLSearchParams, (next: URLSearchParams) => void] {
  return [useSearchParams(), (next) => window.history.replaceState(null, "", `?${next}`)];
}
