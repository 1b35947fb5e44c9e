import { request } from "@octokit/request";
import { allPages, type Found, PAGE_SIZE, type Search } from "./query.ts";

/** A project's open issues, oldest first. GitHub lists pull requests among them. */
export function githubIssues(project: string, search: Search): Promise<Found[]> {
  const { query, token, api, signal } = search;
  const { label, ...others } = query;
  const [owner = "", repo = ""] = project.split("/");
  return allPages(async (cursor) => {
    const page = Number(cursor ?? 1);
    const { data, headers } = await request("GET /repos/{owner}/{repo}/issues", {
      ...{ owner, repo, state: "open", sort: "created", direction: "asc" },
      ...{ ...others, ...(label && { labels: label }), page, per_page: PAGE_SIZE },
      ...(api && { baseUrl: api }),
      headers: { authorization: `Bearer ${token}` },
      request: { signal },
    });
    const found = data
      .filter((it) => !it.pull_request)
      .map(({ number, title, body, html_url }) => ({
        ...{ id: `${project}#${number}`, title },
        ...{ body: body ?? "", url: html_url },
      }));
    return { found, next: headers.link?.includes('rel="next"') ? String(page + 1) : undefined };
  });
}
