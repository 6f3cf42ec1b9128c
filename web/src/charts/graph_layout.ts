// Where the nodes and links of a graph of tasks go.
import { graphlib, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Sized {
  key: string;
  width: number;
  height: number;
}

export interface Link {
  source: string;
  target: string;
  isCritical: boolean;
}

export interface Placed<Node> {
  nodes: (Node & Point)[];
  links: { points: Point[]; isCritical: boolean }[];
  width: number;
  height: number;
}

export const TALLEST = 620;

function placeAlong<Node extends Sized>(
  direction: "LR" | "TB",
  given: Node[],
  links: Link[],
): Placed<Node> {
  const graph = new graphlib.Graph().setGraph({
    rankdir: direction,
    nodesep: 9,
    ranksep: direction === "LR" ? 48 : 26,
    edgesep: 4,
    marginx: 8,
    marginy: 8,
  });
  const nodes = given.map((node) => ({ ...node, x: 0, y: 0 }));
  const edges = new Map<string, { points: Point[]; isCritical: boolean }>();
  for (const node of nodes) {
    graph.setNode(node.key, node);
  }
  for (const { source, target, isCritical } of links) {
    if (source !== target && graph.hasNode(source) && graph.hasNode(target)) {
      const pair = `${source} ${target}`;
      const edge = { points: [], isCritical: isCritical || !!edges.get(pair)?.isCritical };
      edges.set(pair, edge);
      graph.setEdge(source, target, edge);
    }
  }
  layout(graph);
  const { width = 1, height = 1 } = graph.graph() as { width?: number; height?: number };
  return {
    nodes,
    links: [...edges.values()],
    width: Math.max(1, width),
    height: Math.max(1, height),
  };
}

/** From left to right, unless it can be drawn clearly larger from the top down. */
export function place<Node extends Sized>(
  nodes: Node[],
  links: Link[],
  room: number,
): Placed<Node> {
  const scaleOf = ({ width, height }: Placed<Node>): number =>
    Math.min(room / width, TALLEST / height);
  const across = placeAlong("LR", nodes, links);
  const down = scaleOf(across) < 0.8 ? placeAlong("TB", nodes, links) : across;
  return scaleOf(down) > 1.2 * scaleOf(across) ? down : across;
}
