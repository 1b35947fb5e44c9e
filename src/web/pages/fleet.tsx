import type { ReactNode } from "react";
export function FleetPage(): ReactNode {
  return null;
}
