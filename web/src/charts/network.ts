// Nodes and the links between them, with figures on both. A row with a `to_node` is a link.
import { graphlib, layout } from "@dagrejs/dagre";
import type { Column, Reply, Row } from "../api";
import { cut, format, label, unitOf } from "../format";
import { seriesColour, theme } from "../theme";
import { arrow } from "./graph";
import type { Point } from "./graph_layout";
import {
  box,
  type Caption,
  type Layer,
  type Mark,
  type Plot,
  rowHref,
  rowLines,
  yColumns,
} from "./plot";
import type { TableData } from "./table";

interface Item extends Point {
  row: Row;
  lines: string[];
  width: number;
  height: number;
  points?: Point[];
}

const LINE = 15;

export function plotNetwork(reply: Reply<TableData>): Plot {
  const { data, run, run_id: runId } = reply.parts[0] as Reply<TableData>["parts"][number];
  const at = (name?: string): number => reply.columns.findIndex((column) => column.name === name);
  const [node, toNode, flag] = [at("node"), at("to_node"), at(reply.chart.flag)];
  const figures = (row: Row): Column[] =>
    yColumns(reply).filter(({ name }) => row[at(name)] !== null);
  const graph = new graphlib.Graph({ multigraph: true }).setGraph({
    rankdir: "LR",
    nodesep: 22,
    ranksep: 24,
    marginx: 8,
    marginy: 8,
  });

  // Sizes do not depend on the figures, so nothing moves as those change.
  const items = data.rows.map((row, i): Item => {
    const name = cut(String(row[node]), 28);
    const lines = figures(row).map(
      (column) => `${label(column.name)} ${format(row[at(column.name)], unitOf(column))}`,
    );
    if (row[toNode] !== null) {
      const link = { row, lines, x: 0, y: 0, width: 84, height: 2 * LINE + 4, labelpos: "c" };
      graph.setEdge(String(row[node]), String(row[toNode]), link, String(i));
      return link;
    }
    const width = Math.max(156, 16 + 7 * name.length);
    const own = { row, lines: [name, ...lines], x: 0, y: 0, width, height: 3 * LINE + 12 };
    graph.setNode(String(row[node]), own);
    return own;
  });
  layout(graph);
  const { width = 1, height = 1 } = graph.graph() as { width?: number; height?: number };
  const weightOf = (row: Row): number => Number(row[at(figures(row)[0]?.name)] ?? 0);
  const heaviest = Math.max(
    1,
    ...items.filter(({ points }) => points).map(({ row }) => weightOf(row)),
  );
  const { bad, faint, paper } = theme();

  return {
    x: { title: "", extent: [0, width] },
    y: { title: "", extent: [0, height], isDownward: true },
    keys: [],
    note: reply.parts.length > 1 ? `Graphs cannot be overlaid, so this is ${run}'s.` : "",
    height: Math.min(620, Math.max(130, height + 16)),
    isMap: true,
    draw(scales) {
      const { x, y } = scales;
      const zoom = x(1) - x(0);
      const layers: Layer[] = [];
      const captions: Caption[] = [];
      const marks = items.map((item): Mark => {
        const [left, top] = [x(item.x - item.width / 2), y(item.y - item.height / 2)];
        const path = box(left, top, item.width * zoom, item.height * zoom);
        const isFlagged = item.row[flag] === true;
        const colour = isFlagged ? bad : seriesColour(0);
        if (item.points) {
          const line = (1 + (4 * weightOf(item.row)) / heaviest) * zoom;
          layers.unshift({
            path: arrow(item.points, scales, 7 * zoom),
            stroke: faint,
            width: line,
          });
          layers.push({ path, fill: paper });
        } else {
          layers.push(
            { path, fill: colour, opacity: 0.16 },
            { path, stroke: colour, width: isFlagged ? 3 : 1.2 },
          );
        }
        for (const [i, text] of item.lines.entries()) {
          const isName = i === 0 && !item.points;
          captions.push({
            x: x(item.x),
            y: y(item.y + (i - (item.lines.length - 1) / 2) * LINE),
            text: isName && isFlagged ? `▲ ${text}` : text,
            size: (isName ? 13 : 11) * zoom,
          });
        }
        return {
          box: [left, top, left + item.width * zoom, top + item.height * zoom],
          details: () => ({
            layers: [{ path, stroke: colour, width: 3 }],
            lines: rowLines(reply.columns, item.row),
            href: item.points ? undefined : rowHref(reply.columns, item.row, runId),
          }),
        };
      });
      return { layers, marks, captions };
    },
  };
}
