import type { ReactNode } from "react";
import { api } from "../session.ts";
import { useAction } from "../use-action.ts";
import { Icon } from "./icon.tsx";
import { Problem } from "./page.tsx";

const KEEP_MS = 60_000;

interface DownloadProps {
  readonly run: string;
  readonly name: string;
  readonly saveAs: string;
  readonly primary?: boolean;
  readonly children: ReactNode;
}

/** A plain link could not carry the token. */
export function Download({ run, name, saveAs, primary, children }: DownloadProps): ReactNode {
  const { act, isBusy, problem } = useAction();
  async function save(): Promise<void> {
    const url = URL.createObjectURL(await api.file(run, name));
    Object.assign(document.createElement("a"), { href: url, download: saveAs }).click();
    setTimeout(() => URL.revokeObjectURL(url), KEEP_MS);
  }
  return (
    <>
      <button
        type="button"
        className={primary ? "button primary" : "button quiet"}
        aria-busy={isBusy}
        onClick={() => act(save, `Saved as ${saveAs}.`)}
      >
        <Icon name="download" />
        {children}
      </button>
      <Problem reason={problem} />
    </>
  );
}

export function DownloadProject({ run }: { run: string }): ReactNode {
  return (
    <Download run={run} name="archive" saveAs={`project-${run}.zip`} primary>
      Download the project
    </Download>
  );
}
