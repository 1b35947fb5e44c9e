import { Graph as Dagre, layout } from "@dagrejs/dagre";
import type { api, ReplyOf } from "../session.ts";

export type Graph = ReplyOf<typeof api.graph>;

interface Point {
  readonly x: number;
  readonly y: number;
}

type Box = Point & { readonly width: number; readonly height: number };

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly (Graph["nodes"][number] &
    Box & { shown: string; shownDetail: string })[];
  readonly edges: readonly (Graph["edges"][number] & Point & { path: string; shown: string })[];
}

const MAX_TEXT_WIDTH = 190;

/** A drawing is made smaller to fit, but not so far that it cannot be read. */
export const MIN_SCALE = 0.82;

const pen = document.createElement("canvas").getContext("2d");

/** The text, cut to fit a node, and its width. */
function fitted(text: string, font: string): { text: string; width: number } {
  if (pen) pen.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  const measure = (it: string): number => pen?.measureText(it).width ?? it.length * 8;
  const characters = [...text.replace(/\s+/g, " ").slice(0, 80)];
  let shown = characters.join("");
  while (measure(shown) > MAX_TEXT_WIDTH && characters.pop())
    shown = `${characters.join("").trimEnd()}…`;
  return { text: shown, width: measure(shown) };
}

/** Rounds each corner, by a curve between the middles of its two sides. */
function curve(points: readonly Point[]): string {
  const at = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const parts = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${at(point)}`;
    return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
  });
  return parts.join("");
}

function arrange(graph: Graph, rankdir: "LR" | "TB"): Layout {
  const dagre = new Dagre({ multigraph: true });
  dagre.setGraph({
    rankdir,
    nodesep: 22,
    edgesep: 18,
    ranksep: rankdir === "LR" ? 36 : 22,
    marginx: 6,
    marginy: 8,
  });
  // Nodes go by number, since a user's name for one could be any key at all.
  const names = new Map(graph.nodes.map(({ id }, index) => [id, `n${index}`]));
  const nodes = graph.nodes.map((node, index) => {
    const [label, detail] = [fitted(node.label, "600 13px"), fitted(node.detail, "11px")];
    const width = Math.max(label.width, detail.width) + 46;
    dagre.setNode(`n${index}`, { width, height: node.detail ? 46 : 34 });
    return { ...node, shown: label.text, shownDetail: detail.text };
  });
  const edges = graph.edges.flatMap((edge, index) => {
    const [v, w] = [names.get(edge.from), names.get(edge.to)];
    if (!v || !w) return [];
    const { text, width } = fitted(edge.label, "11px");
    // The way onward is kept straight, and a way back bends around it.
    const weight = Number(v.slice(1)) < Number(w.slice(1)) ? 8 : 1;
    dagre.setEdge(
      v,
      w,
      { weight, ...(text && { width: width + 8, height: 16, labelpos: "c" }) },
      `e${index}`,
    );
    return { edge: { ...edge, shown: text }, key: { v, w, name: `e${index}` } };
  });
  layout(dagre);
  const { width = 0, height = 0 } = dagre.graph();
  return {
    width,
    height,
    nodes: nodes.map((node, index) => ({ ...(dagre.node(`n${index}`) as Box), ...node })),
    edges: edges.map(({ edge, key }) => {
      const {
        points = [],
        x = 0,
        y = 0,
      } = dagre.edge(key) as Partial<Point> & { points?: Point[] };
      return { ...edge, x, y, path: curve(points) };
    }),
  };
}

/** Left to right where that fits, and else top to bottom. */
export function layOut(graph: Graph, room: number): Layout {
  const across = arrange(graph, "LR");
  if (across.width * MIN_SCALE <= room) return across;
  const down = arrange(graph, "TB");
  return down.width < across.width ? down : across;
}
