const api = process.env.API_URL ?? "http://127.0.0.1:5080";

/** @type {import("next").NextConfig} */
export default {
  agentRules: false,
  turbopack: { root: import.meta.dirname },
  rewrites: async () => [{ source: "/api/:path*", destination: `${api}/api/:path*` }],
};
