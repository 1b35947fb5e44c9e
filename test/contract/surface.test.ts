import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { z } from "zod";
import { keysAt, schemaAt } from "../../src/app/config/schema.ts";
import { buildProgram } from "../../src/cli/program.ts";
import * as client from "../../src/client/index.ts";
import { KINDS } from "../../src/features/all.ts";
import { allOperations } from "../../src/operations/table.ts";
import { openApi } from "../../src/server/openapi.ts";
import { ROOT } from "../support/scratch.ts";
import { expectKept, schemaLines } from "./golden.ts";

const OPERATIONS = await allOperations(KINDS);

test("the release's commands and flags are all there, and take what they took", () => {
  const linesOf = (command, above) => {
    const name = `${above} ${command.name()}`.trim();
    const choices = (it, what) =>
      (it.argChoices ?? []).map((choice) => `${name} ${what} ${choice}`);
    return [
      `${name} requires ${command.registeredArguments.filter((it) => it.required).length}`,
      ...command.aliases().map((alias) => `${above} ${alias}`),
      ...command.registeredArguments.flatMap((it, at) => [
        `${name} argument ${at + 1}${it.variadic ? "..." : ""}`,
        ...choices(it, `argument ${at + 1}`),
      ]),
      ...command.options.flatMap((it) => [
        ...[it.short, it.long]
          .filter(Boolean)
          .map((flag) => `${name} ${flag}${it.required ? " VALUE" : ""}`),
        ...choices(it, it.long),
      ]),
      ...command.commands
        .filter((it) => !it.name().startsWith("__"))
        .flatMap((it) => linesOf(it, name)),
    ];
  };
  expectKept(
    "commands",
    linesOf(
      buildProgram(() => async () => {}),
      "",
    ),
  );
});

test("the release's settings are all there", () => {
  const under = (path) => {
    const schema = schemaAt(path);
    const keys = schema instanceof z.ZodRecord ? ["*"] : keysAt(path);
    const values = schema instanceof z.ZodEnum ? schema.options : [];
    const name = path.join(".");
    return [
      name,
      ...values.map((it) => `${name}: ${it}`),
      ...keys.flatMap((key) => under([...path, key])),
    ];
  };
  expectKept("config", under([]).filter(Boolean));
});

test("the release's routes take what they took, and give at least what they gave", () => {
  const root = openApi(OPERATIONS);
  const routes = Object.entries(root.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], requestBody, responses }]) => {
      const route = `${method.toUpperCase()} ${path}`;
      const json = (it) => it?.content?.["application/json"]?.schema;
      const request = (schema, at) =>
        schemaLines(schema, `${route} ${at}`, { root, isRequest: true });
      return [
        route,
        ...parameters.flatMap((it) =>
          request(it.schema, `${it.in} ${it.name}${it.required ? "!" : ""}`),
        ),
        ...(json(requestBody) ? request(json(requestBody), "body") : []),
        ...Object.entries(responses).map(([status, it]) =>
          `${route} ${status} ${json(it)?.$ref ?? ""}`.trim(),
        ),
      ];
    }),
  );
  // A reply that has a name is listed once, and not for each route that gives it.
  const replies = Object.entries(root.components.schemas).flatMap(([name, schema]) =>
    schemaLines(schema, name, { root }),
  );
  expectKept("routes", [...routes, ...replies]);
});

test("the release's MCP tools take what they took", () => {
  const tools = OPERATIONS.filter(({ tool }) => tool !== false).flatMap(({ name, input }) =>
    schemaLines(z.toJSONSchema(input, { io: "input" }), name, { isRequest: true }),
  );
  expectKept("tools", tools);
});

test("the release's client has all of its exports and methods", () => {
  const declared = readFileSync(join(ROOT, "dist/client/index.d.ts"), "utf8");
  const types = [...declared.matchAll(/^export (?:type|interface) (\w+)/gm)].map(
    ([, name]) => `type ${name}`,
  );
  const methods = Object.keys(client.createClient({ url: "http://localhost", token: "" }));
  expectKept("client", [...Object.keys(client), ...types, ...methods.map((it) => `client.${it}`)]);
});
