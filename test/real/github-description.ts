import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ROOT } from "../support/scratch.ts";

// Checks the GitHub fake's traffic against what GitHub publishes.

const DIR = join(ROOT, "test/real/descriptions");
const load = createRequire(join(DIR, "package.json"));

export const hasDescriptions = () => existsSync(join(DIR, "node_modules/@octokit/openapi"));

let loaded = null;

function descriptions() {
  const { buildClientSchema } = load("graphql");
  loaded ??= {
    rest: load("@octokit/openapi/generated/api.github.com.json"),
    graph: buildClientSchema(load("./node_modules/@octokit/graphql-schema/schema.json")),
    ajv: new (load("ajv"))({ strict: false, validateFormats: false, allErrors: true }),
    validators: new Map(),
  };
  return loaded;
}

const resolved = (node) =>
  node?.$ref
    ? resolved(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((it, key) => it[key], descriptions().rest),
      )
    : node;

/**
 * A schema that allows no field that the description lacks. A reply may leave fields out, since
 * the fake sends only some.
 */
function closed(node, isReply, depth = 0) {
  const { nullable, required, properties, items, allOf, anyOf, oneOf, ...rest } = resolved(node);
  if (depth > 4) return {};
  const inner = (it) => closed(it, isReply, depth + 1);
  const choices = anyOf ?? oneOf;
  const schema = {
    ...(rest.type && { type: rest.type }),
    ...(rest.enum && { enum: rest.enum }),
    ...(required && !isReply && { required }),
    ...(items && { items: inner(items) }),
    ...(choices && { anyOf: choices.map(inner) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([k, v]) => [k, inner(v)])),
      additionalProperties: false,
    }),
  };
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

function misfits(key, schema, value, isReply) {
  const { ajv, validators } = descriptions();
  if (!validators.has(key)) validators.set(key, ajv.compile(closed(schema, isReply)));
  const validate = validators.get(key);
  return validate(value) ? [] : [`${key}: ${ajv.errorsText(validate.errors)}`];
}

function restProblems({ route, query, body, status, json, troubled }) {
  const [method, path] = route.split(" ");
  const operation =
    descriptions().rest.paths[`/repos/{owner}/{repo}${path}`]?.[method.toLowerCase()];
  if (!operation) return [`${route} is not described`];
  const parameters = operation.parameters.map(resolved);
  const schemaOf = (it) => resolved(it)?.content?.["application/json"].schema;
  const reply = operation.responses[status];
  return [
    ...Object.entries(query).flatMap(([name, value]) => {
      const schema = parameters.find((it) => it.in === "query" && it.name === name)?.schema;
      if (!schema) return [`${route} takes no ${name}`];
      return misfits(`${route}?${name}`, schema, schema.type === "integer" ? Number(value) : value);
    }),
    ...(body ? misfits(route, schemaOf(operation.requestBody), body, false) : []),
    ...(troubled || reply ? [] : [`${route} never answers ${status}`]),
    ...(!troubled && json && schemaOf(reply)
      ? misfits(`${route} ${status}`, schemaOf(reply), json, true)
      : []),
  ];
}

function graphProblems({ body: { query, variables } }) {
  const { getVariableValues, parse, validate } = load("graphql");
  const { graph } = descriptions();
  const document = parse(query);
  const { errors = [] } = getVariableValues(
    graph,
    document.definitions[0].variableDefinitions,
    variables,
  );
  return [...validate(graph, document), ...errors].map(({ message }) => message);
}

export function undescribed(traffic) {
  return traffic.flatMap((it) => (it.route === "POST /graphql" ? graphProblems : restProblems)(it));
}
