import type { App } from "../../app/app.ts";
import type { KindView } from "../../app/kind.ts";
import type { ProofState } from "./machine/machine.ts";

export const view: KindView<App> = {
  workspace: ({ run }) => ({ site: (run.state as ProofState).params.site, snapshot: null }),
};
