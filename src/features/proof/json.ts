import { Proof, text } from "../../client/parts.ts";

export const proof = Proof.extend({ base: text.optional() });
