// Calls as boxes under their callers.
import type { Reply, Row } from "../api";
import { count, cut } from "../format";
import { seriesColour, theme } from "../theme";
import {
  box,
  type Caption,
  extentOf,
  type Layer,
  type Mark,
  type Plot,
  rowHref,
  rowLines,
  total,
} from "./plot";

export interface FlameData {
  total: number;
  in_view: number;
  rows: Row[];
}

const ROW_HEIGHT = 21;
const PLACING = ["depth", "start_s", "span_s", "path"];

/** A function has the same colour in every run. */
function colourOf(name: string): string {
  return seriesColour(
    [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 7919, 0),
  );
}

export function plotFlame(reply: Reply<FlameData>): Plot {
  const cell = (row: Row, name?: string): unknown =>
    row[reply.columns.findIndex((column) => column.name === name)];
  const ticks: { at: number; text: string }[] = [];
  let levels = 0;
  const boxes = reply.parts.flatMap((part) => {
    const first = levels;
    const own = part.data.rows.map((row) => {
      const from = Number(cell(row, "start_s"));
      const level = first + Number(cell(row, "depth"));
      const name = String(cell(row, "function"));
      return { row, part, name, level, from, to: from + Number(cell(row, "span_s")) };
    });
    levels = own.reduce((most, { level }) => Math.max(most, level + 1), first);
    if (reply.parts.length > 1) {
      ticks.push({ at: first + 0.5, text: part.run ?? "" });
      levels += 0.5;
    }
    return own;
  });
  const hidden = total(reply, (data) => data.in_view - data.rows.length);
  const isInTime = reply.chart.flag !== undefined;
  const shown = reply.columns.map(
    ({ name }) => !PLACING.includes(name) && name !== reply.chart.flag,
  );

  return {
    x: {
      title: isInTime ? "Time" : "Time on all workers, the longest first",
      unit: "seconds",
      extent: extentOf(boxes.flatMap(({ from, to }) => [from, to])),
    },
    y: { title: "Depth of call", extent: [0, Math.max(1, levels)], isDownward: true, ticks },
    keys: [],
    note: hidden > 0 ? `${count(hidden, "narrow path")} are merged into their callers.` : "",
    isCoarse: hidden > 0,
    height: Math.min(700, 60 + ROW_HEIGHT * Math.max(2, levels)),
    draw({ x, y, edges: [leftmost, rightmost] }) {
      const layers = new Map<string, Layer>();
      const outlines: Layer[] = [];
      const captions: Caption[] = [];
      const marks = boxes.map(({ row, part, name, level, from, to }): Mark => {
        const [left, right] = [Math.max(leftmost, x(from)), Math.min(rightmost, x(to))];
        const [top, height] = [y(level), y(level + 1) - y(level)];
        const path =
          right < left ? "" : box(left, top, Math.max(0.6, right - left - 1), height * 0.95);
        const fill = colourOf(name);
        layers.set(fill, { fill, opacity: 0.45, path: (layers.get(fill)?.path ?? "") + path });
        if (cell(row, reply.chart.flag) === true) {
          outlines.push({ path, stroke: theme().bad, width: 2.5 });
        }
        if (right - left > 30 && height > 11) {
          const text = cut(name, Math.floor((right - left - 6) / 6.8));
          captions.push({ x: (left + right) / 2, y: top + height / 2, text, size: 11 });
        }
        return {
          box: [x(from), top, x(to), top + height],
          details: () => ({
            layers: [{ path, stroke: theme().ink, width: 1.5 }],
            lines: rowLines(
              reply.columns.filter((_, i) => shown[i]),
              row.filter((_, i) => shown[i]),
            ),
            href: rowHref(reply.columns, row, part.run_id),
            zoom: isInTime || to <= from ? undefined : [from, to],
          }),
        };
      });
      return { layers: [...layers.values(), ...outlines], marks, captions };
    },
  };
}
