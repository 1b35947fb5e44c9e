import { statSync } from "node:fs";
import { Annotation, DeltaChannel, END, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { payload, report } from "../stepping.ts";

// `langgraph <database> <steps>`

const [path = "", size] = process.argv.slice(2);
const count = Number(size);

const checkpointer = SqliteSaver.fromConnString(path);
// Its default is NORMAL, which can lose commits in a power cut. These are Drover's settings.
checkpointer.db.pragma("journal_mode = WAL");
checkpointer.db.pragma("synchronous = FULL");

const State = Annotation.Root({
  done: Annotation<number>(),
  results: new DeltaChannel<string[], string>((all, added) => all.concat(added)),
});
const graph = new StateGraph(State)
  .addNode("work", ({ done }) => ({ done: done + 1, results: payload() }))
  .addEdge(START, "work")
  .addConditionalEdges("work", ({ done }) => (done < count ? "work" : END))
  .compile({ checkpointer });

await report(
  count,
  async () => {
    const configurable = { thread_id: "run" };
    const options = { configurable, durability: "sync" as const, recursionLimit: count + 10 };
    const { results } = await graph.invoke({ done: 0 }, options);
    if (results.length !== count) throw new Error("the run did not finish");
  },
  async () => {
    checkpointer.db.close();
    return { bytes: statSync(path).size };
  },
);
