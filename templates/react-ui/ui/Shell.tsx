"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Toaster } from "sonner";
import { Link, usePath } from "../navigation";
import { RESOURCES, TITLE } from "../resources";
import { isRefusal } from "./api";
import "./styles.css";

/** The menu around every page, and the cache that they share. */
export function Shell({ children }: { children: ReactNode }) {
  const [client] = useState(
    () => new QueryClient({ defaultOptions: { queries: { retry: (count, error) => count < 2 && !isRefusal(error) } } }),
  );
  const current = usePath().split("/")[1];
  return (
    <QueryClientProvider client={client}>
      <div className="shell">
        <header className="sidebar">
          <Link href="/" className="brand">
            {TITLE}
          </Link>
          <nav aria-label="Main">
            {RESOURCES.map(({ path, pluralLabel }) => (
              <Link key={path} href={`/${path}`} aria-current={path === current ? "page" : undefined}>
                {pluralLabel}
              </Link>
            ))}
          </nav>
        </header>
        <main>{children}</main>
      </div>
      <Toaster theme="system" />
    </QueryClientProvider>
  );
}
