import type { Metadata } from "next";
import type { ReactNode } from "react";
import { TITLE } from "../ui/resources";
import "../ui/styles.css";
import { Navigation } from "./Navigation";

export const metadata: Metadata = { title: TITLE };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>
        <Navigation />
        {children}
      </body>
    </html>
  );
}
