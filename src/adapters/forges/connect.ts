import type { EffectContext } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { describeForge, type ForgeAddress } from "../../steps/forge.ts";
import type { Repository } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import type { Forge } from "./forge.ts";
import { Gitea } from "./gitea.ts";
import { GitHub } from "./github.ts";
import { Http } from "./http.ts";
import { LocalForge } from "./local.ts";
import { OriginalForge } from "./original.ts";
import { Remote } from "./remote.ts";
import { findToken, tokenAdvice } from "./token.ts";

const GITHUB_HEADERS = {
  accept: "application/vnd.github+json",
  "x-github-api-version": "2022-11-28",
};

/** The token is looked for each time, so that it is never stored. */
export async function connect(
  world: World,
  { repo, forge: address }: { repo: Repository; forge: ForgeAddress },
  context: EffectContext,
): Promise<Forge> {
  if (address.kind === "local")
    return repo.original
      ? new OriginalForge(world, repo, repo.original, context)
      : new LocalForge(world, repo, context);
  const { kind, api, host, project } = address;
  const advice = tokenAdvice(address);
  const token = await findToken(world, address);
  if (token === null) {
    const message = `There is no token for ${describeForge(address)}. ${advice}`;
    throw new DroverError("forge_token_missing", message);
  }
  const headers =
    kind === "github"
      ? { ...GITHUB_HEADERS, authorization: `Bearer ${token}` }
      : { accept: "application/json", authorization: `token ${token}` };
  const connection = {
    http: new Http({ api, host, headers, tokenAdvice: advice }, context),
    remote: new Remote(world, { repo, address, token }, context),
    project,
    redact: (text: string): string => world.redact(text),
  };
  return kind === "github" ? new GitHub(connection, api) : new Gitea(connection);
}
