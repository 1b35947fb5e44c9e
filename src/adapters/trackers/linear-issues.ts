import { LinearClient } from "@linear/sdk";
import { z } from "zod";
import { allPages, type Found, PAGE_SIZE, type Search } from "./query.ts";

// The client's own `issues` asks for every field, which counts against the key's hourly allowance.
const QUERY = `query($filter: IssueFilter, $after: String) {
  issues(filter: $filter, first: ${PAGE_SIZE}, after: $after, orderBy: createdAt) {
    nodes { identifier title description url }
    pageInfo { hasNextPage endCursor }
  }
}`;

const pageShape = z.object({
  issues: z.object({
    nodes: z
      .object({
        identifier: z.string(),
        title: z.string(),
        description: z.string().nullish(),
        url: z.string(),
      })
      .array(),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() }),
  }),
});

/** The types of state in which nobody is to work on an issue. */
const CLOSED = ["completed", "canceled", "duplicate"];

/** Oldest first. With no state named, those that are not closed. */
export async function linearIssues({ query, token, api, signal }: Search): Promise<Found[]> {
  const { team, project, label, state, assignee } = query;
  const is = (text: string): object => ({ eqIgnoreCase: text });
  const filter = {
    state: state ? { name: is(state) } : { type: { nin: CLOSED } },
    ...(team && { team: { key: is(team) } }),
    ...(project && { project: { name: is(project) } }),
    ...(label && { labels: { some: { name: is(label) } } }),
    ...(assignee && {
      assignee: assignee === "me" ? { isMe: { eq: true } } : { email: is(assignee) },
    }),
  };
  const { client } = new LinearClient({
    ...(token.startsWith("lin_oauth_") ? { accessToken: token } : { apiKey: token }),
    ...(api && { apiUrl: api }),
    signal,
  });
  const newestFirst = await allPages(async (after) => {
    const { data } = await client.rawRequest(QUERY, { filter, after });
    const { nodes, pageInfo } = pageShape.parse(data).issues;
    const found = nodes.map(({ identifier: id, title, description, url }) => ({
      ...{ id, title, url },
      body: description ?? "",
    }));
    return { found, next: (pageInfo.hasNextPage && pageInfo.endCursor) || undefined };
  });
  return newestFirst.reverse();
}
