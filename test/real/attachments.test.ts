import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PNG } from "../support/attached.ts";
import { noteCodes, scratch, write } from "../support/scratch.ts";
import { scriptedChange, stepOf } from "../support/scripted-change.ts";
import { served } from "../support/served.ts";
import { install, PROGRAMS } from "./installed.ts";
import { needPrograms, pinned } from "./programs.ts";

const shot = (s) => {
  write(join(s.dir, "mock up.png"), Buffer.from(PNG, "base64"));
  return join(s.dir, "mock up.png");
};

/** The images in a request to a model, in any of the wire formats. */
const imagesIn = ({ body }) =>
  JSON.stringify(body).match(/"(type":"(input_)?image(_url)?|inlineData)"/g)?.length ?? 0;

const byShell = (path, text) => ({ run: `cat > "${path}" <<'END'\n${text}\nEND` });

test.for(["claude", "codex"])(
  "the real %s shows its model an attached image, as author and as reviewer",
  async (program, context) => {
    needPrograms(context, pinned(program));
    const server = await scriptedChange({ put: PROGRAMS[program].put ?? byShell });
    const s = scratch({ config: null, env: PROGRAMS[program].env(server.url) });
    install(s, program, server.url, { permissions: "full" });
    const run = await s.do("--quick", "--attach", shot(s));
    expect([run.status, s.changed(run)]).toEqual(["succeeded", ["greeting.txt"]]);
    expect(server.turns().map((it) => `${stepOf(it)} ${imagesIn(it)}`)).toEqual([
      "apply 1",
      "review 1",
    ]);
  },
);

test("the api driver sends an image, and goes on without it for a model that takes none", async () => {
  const refusal = { status: 400, error: { message: "This model does not support image input." } };
  const server = await scriptedChange({
    put: (path, content) => ({ tool: "write", input: { path, content } }),
    instead: (turn) => (stepOf(turn) === "review" && imagesIn(turn) > 0 ? refusal : null),
  });
  const api = { protocol: "openai-compatible", base_url: `${server.url}/v1` };
  const s = scratch({
    config: {
      permissions: "full",
      agent: { session: "direct" },
      providers: { direct: { driver: "api", model: "big", api } },
    },
  });
  const run = await s.do("--quick", "--attach", shot(s));
  expect([run.status, server.requests.map(imagesIn)]).toEqual(["succeeded", [1, 1, 1, 0, 0]]);
  expect(JSON.stringify(server.requests[0].body)).toContain(`data:image/png;base64,${PNG}`);
  expect(noteCodes(run)).toContain("image_not_shown");
});

test("an attachment outlives its original and an agent's edits, and no copy of it is committed", async () => {
  const s = scratch({
    agent: {
      apply: (t) => {
        t.write("greeting.txt", "hello\n");
        if (t.n > 1) return;
        t.sh('cp "$DROVER_DIR"/attachments/* copy.txt && git add -A && git commit -m Mine');
        t.sh("cp copy.txt README.md");
        t.doc("attachments/build.log", "Edited.");
      },
      review: (t) =>
        t.read("attachments/build.log") === "It broke." ? t.review() : process.exit(1),
    },
  });
  write(join(s.dir, "build.log"), "It broke.");
  const flags = ["--quick", "--attach", "../build.log"];
  const { id } = await s.do(...flags, "--until", "intake");
  rmSync(join(s.dir, "build.log"));
  const run = await s.run("resume", id);
  expect([run.status, s.git("log", "--format=", "--name-only", `main..${run.branch}`)]).toEqual([
    "succeeded",
    "greeting.txt",
  ]);
});

test("the API takes an attachment's content past the usual size, and never a path", async () => {
  const s = scratch();
  const { api } = await served(s);
  const add = (more) => api.queue.add({ texts: ["Add a greeting"], ...more });
  const { changes } = await add({
    attachments: [{ name: shot(s), content: "x".repeat(2e6) }],
    attempts: 2,
  });
  expect(changes[0].change).toMatchObject({
    attachments: [{ name: "mock_up.png", bytes: 2e6, image: null }],
    attempts: { count: 2 },
  });
  await expect(add({ attach: [shot(s)] })).rejects.toMatchObject({ status: 400 });
  await expect(add({ attachments: [{ name: "a", path: shot(s) }] })).rejects.toMatchObject({
    status: 400,
  });
  await expect(add({ texts: ["x".repeat(2e6)], attachments: [] })).rejects.toMatchObject({
    status: 413,
  });
});
