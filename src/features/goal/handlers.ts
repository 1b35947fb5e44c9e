import type { App } from "../../app/app.ts";
import type { Handler } from "../../kernel/effect.ts";
import { answerHandler } from "./handlers/answer.ts";
import { checkOutHandler } from "./handlers/checkout.ts";
import { combineHandler } from "./handlers/combine.ts";
import { enqueueHandler } from "./handlers/enqueue.ts";
import { checkOut, combine, enqueue, readAnswer } from "./machine/contracts.ts";

export function goalHandlers(app: App): Record<string, Handler> {
  return {
    [checkOut.kind]: checkOutHandler(app.world),
    [readAnswer.kind]: answerHandler(app.world),
    [enqueue.kind]: enqueueHandler(app),
    [combine.kind]: combineHandler(app),
  };
}
