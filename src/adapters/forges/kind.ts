import type { World } from "../files/world.ts";
import type { Forge } from "./forge.ts";
import type { Connection } from "./hosted.ts";

/** How to recognise one kind of forge, sign in to it and speak to it. `site` is the host of its web pages. */
export interface ForgeKind {
  /** Whether a host is of this kind, by its name alone. */
  recognises(host: string): boolean;
  /** The root of the REST API, from the address of the web pages. */
  api(web: string, host: string): string;
  /** Each variable that holds a token for a server of one's own, with the one that names that server. */
  readonly selfHosted: Readonly<Record<string, string>>;
  /** The variables for a site that its maker runs. Null for any other site. */
  makersVariables?(site: string): readonly string[] | null;
  /** The token that the forge's own program keeps, for when no variable has one. */
  storedToken?(world: World, site: string): Promise<string | null>;
  tokenAdvice(site: string): string;
  headers(token: string): Readonly<Record<string, string>>;
  open(connection: Connection, api: string): Promise<Forge>;
}
