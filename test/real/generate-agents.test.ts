import { expect, onTestFinished, test } from "vitest";
import { BROKEN, blocks, MENDED, SCHEMA, toy, unzipped } from "../generate/support.ts";
import { startModelServer } from "./model-server.ts";
import { needPrograms, pinned } from "./programs.ts";

/** The first reply to `write` is cut short, and the correction brings the rest. */
const REPLIES = {
  design: `Here it is:\n\n\`\`\`\n${blocks({ "schema.yaml": SCHEMA })}\n\`\`\``,
  write: "@@@ file src/first.js\n1;\n@@@ end\n@@@ file src/rule.js\nexports.o",
  patch: MENDED,
};

const PROVIDERS = {
  claude: () => ({ driver: "claude", command: [pinned("claude")] }),
  api: (url) => ({ model: "big", api: { protocol: "openai-compatible", base_url: `${url}/v1` } }),
};

test.for(Object.keys(PROVIDERS))(
  "the %s driver serves a generation job",
  async (driver, context) => {
    if (driver === "claude") needPrograms(context, pinned("claude"));
    const server = await startModelServer({
      isPrompt: (text) => /# Step: |Drover checked your work/.test(text),
      script: ({ prompts }) => ({
        say: REPLIES[/# Step: (\w+)/.exec(prompts.at(-1))?.[1]] ?? BROKEN,
      }),
    });
    onTestFinished(server.close);
    const s = toy({
      env: {
        ANTHROPIC_BASE_URL: server.url,
        ANTHROPIC_AUTH_TOKEN: "dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
      },
      config: { permissions: "allowlist", providers: { real: PROVIDERS[driver](server.url) } },
    });
    const run = await s.generate("a library", "--agent", "real");
    expect(run, JSON.stringify(run.reason ?? run.error)).toMatchObject({
      code: 0,
      usage: { turns: 4, outputTokens: 400 },
    });
    expect(Object.keys(unzipped(run.files.archive))).toContain("library/src/first.js");
    const asked = server.requests.filter(({ prompts }) => prompts.length > 0);
    expect(asked.map(({ prompts }) => prompts.length)).toEqual([1, 1, 2, 1]);
  },
);

test("an agent that would be given the bucket's key is not started", async () => {
  const s = toy({
    env: { AWS_ACCESS_KEY_ID: "dummy-id", AWS_SECRET_ACCESS_KEY: "dummy-secret" },
    config: {
      storage: { bucket: "zips", endpoint: "http://127.0.0.1:1" },
      providers: { mine: { pass_env: ["AWS_SECRET_ACCESS_KEY"] } },
    },
  });
  expect(await s.generate("a library")).toMatchObject({
    code: 2,
    error: { code: "storage_credentials" },
  });
  expect(s.calls()).toEqual([]);
});
