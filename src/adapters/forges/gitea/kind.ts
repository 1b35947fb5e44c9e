import type { ForgeKind } from "../kind.ts";

/** Forgejo too. */
export const gitea: ForgeKind = {
  recognises: (host) => /^(codeberg\.org$|gitea\.|forgejo\.)/.test(host),
  api: (web) => `${web}/api/v1`,
  selfHosted: { GITEA_TOKEN: "GITEA_HOST", FORGEJO_TOKEN: "FORGEJO_HOST" },
  tokenAdvice: (site) =>
    `Set GITEA_HOST to ${site}, and GITEA_TOKEN to a token of that server that can write to repositories and issues.`,
  headers: (token) => ({ accept: "application/json", authorization: `token ${token}` }),
  open: async (connection) => new (await import("./forge.ts")).Gitea(connection),
};
