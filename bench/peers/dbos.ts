import { DBOS } from "@dbos-inc/dbos-sdk";
import pg from "pg";
import { payload, report } from "../stepping.ts";

// `dbos <address of a database, which it creates> <steps>`

const [systemDatabaseUrl = "", size] = process.argv.slice(2);
const count = Number(size);

const run = DBOS.registerWorkflow(
  async (): Promise<void> => {
    for (let step = 0; step < count; step++)
      await DBOS.runStep(async () => payload(), { name: "work" });
  },
  { name: "run" },
);
DBOS.setConfig({ name: "bench", systemDatabaseUrl, logLevel: "error" });
await DBOS.launch();

const client = new pg.Client(systemDatabaseUrl);
await client.connect();
const bytes = async (): Promise<number> =>
  Number((await client.query("SELECT pg_database_size(current_database()) AS n")).rows[0].n);
const before = await bytes();
await report(count, run, async () => ({ bytes: (await bytes()) - before }));
await Promise.all([client.end(), DBOS.shutdown()]);
