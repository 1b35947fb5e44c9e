import { starting } from "../../../operations/start.ts";
import { refuseOpenChange } from "../open.ts";
import { CHANGE } from "../record.ts";
import { type ChangeRequest, startChange } from "../start.ts";

export const START_CHANGE = starting(CHANGE, {
  name: "start_change",
  summary: "Start one change now. For several, or for the night, use the queue",
  input: ({ requests }) => requests.change,
  async run(app, request: ChangeRequest) {
    await refuseOpenChange(app, request.text);
    return startChange(app, request);
  },
  inputOf: (request, _app, once) => ({ ...request, id: once?.id }),
});
