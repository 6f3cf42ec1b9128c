import type { Reply } from "../api";
import { count, format, label, unitOf } from "../format";
import { seriesColour } from "../theme";
import {
  axisOf,
  box,
  type Context,
  columnNamed,
  extentOf,
  type Layer,
  type Mark,
  type Plot,
} from "./plot";

export interface HistogramData {
  total: number;
  bins: [from: number, to: number, rows: number][];
}

export function plotHistogram(reply: Reply<HistogramData>, context: Context): Plot {
  const column = columnNamed(reply, reply.chart.x);
  const keys = reply.parts.map((part, i) => ({
    name: part.run ?? "Rows",
    fill: seriesColour(i),
    bins: part.data.bins,
  }));
  const shown = keys.filter((key) => !context.hidden.has(key.name));
  return {
    x: axisOf(
      [column],
      extentOf(keys.flatMap((key) => key.bins.flatMap((bin) => [bin[0], bin[1]]))),
    ),
    y: {
      title: "Rows",
      extent: extentOf(
        shown.flatMap((key) => key.bins.map((bin) => bin[2])),
        0,
      ),
      isWhole: true,
    },
    keys,
    note: "",
    draw({ x, y }) {
      const layers: Layer[] = [];
      const marks = shown.flatMap((key) =>
        key.bins.map(([from, to, rows]): Mark => {
          const top = Math.min(y(rows), y(0) - 2);
          const layer = {
            fill: key.fill,
            path: box(x(from), top, Math.max(1, x(to) - x(from) - 1), y(0) - top),
          };
          const range = [from, to].map((end) => format(end, unitOf(column))).join(" to ");
          layers.push({ ...layer, opacity: keys.length > 1 ? 0.6 : 1 });
          return {
            box: [x(from), top, x(to), y(0)],
            details: () => ({
              layers: [layer],
              lines: [
                [label(column.name), range],
                [key.name, count(rows)],
              ],
              zoom: [from, to],
            }),
          };
        }),
      );
      return { layers, marks };
    },
  };
}
