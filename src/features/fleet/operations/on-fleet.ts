import type { Call } from "../../../operations/operation.ts";
import type { Socket } from "../fleet.ts";
import { chooseSocket, type Overview, viewOverviews } from "../overview.ts";

export interface OfFleet {
  readonly socket: Socket;
}

/** A `reply` that acts on the fleet that the request means, and says how they all stand. */
export async function onFleet<Request extends Partial<OfFleet>>(
  { app, perform }: Call<NoInfer<Request> & OfFleet, unknown>,
  request: Request,
): Promise<{ fleets: Overview[] }> {
  await perform({ ...request, socket: await chooseSocket(app, request.socket) });
  return { fleets: await viewOverviews(app) };
}
