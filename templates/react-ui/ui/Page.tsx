import type { ReactNode } from "react";
import { Link } from "../navigation";
import { TITLE } from "../resources";

interface Props {
  title: string;
  back?: { href: string; label: string };
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, back, actions, children }: Props) {
  return (
    <>
      <title>{`${title} · ${TITLE}`}</title>
      <div className="page-heading">
        <div>
          {back && (
            <Link href={back.href} className="back">
              {back.label}
            </Link>
          )}
          <h1>{title}</h1>
        </div>
        {actions && <div className="toolbar">{actions}</div>}
      </div>
      {children}
    </>
  );
}

export function NotFoundPage() {
  return <Page title="There is no such page" back={{ href: "/", label: "Home" }} />;
}
