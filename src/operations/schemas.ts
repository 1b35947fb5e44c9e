import { z } from "zod";
import * as replies from "../client/replies.ts";
import * as requests from "../client/requests.ts";

export const ofRun = { id: z.string().describe("A run's id, or the start of one") };

/** What an operation makes its `input` and its `output` from. */
export const SCHEMAS = { z, requests, replies, ofRun };
