"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import { RESOURCES, TITLE } from "../ui/resources";

export function Navigation() {
  const current = usePathname();
  return (
    <nav>
      <strong>{TITLE}</strong>
      {RESOURCES.map(({ path, pluralLabel }) => (
        <Link key={path} href={`/${path}`} aria-current={current === `/${path}` ? "page" : undefined}>
          {pluralLabel}
        </Link>
      ))}
    </nav>
  );
}
