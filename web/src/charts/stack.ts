// Shares that are stacked over stretches of x, with a band for each y, one under another.
import type { Reply } from "../api";
import { count, format, label, unitOf } from "../format";
import { seriesColour, theme } from "../theme";
import {
  axisOf,
  box,
  type Context,
  columnNamed,
  extentOf,
  type Key,
  type Layer,
  type Mark,
  type Plot,
  total,
  yColumns,
} from "./plot";

export interface StackData {
  total: number;
  series: number;
  /** The largest series, whatever is in view. */
  names: (string | null)[];
  rows: [from: number, to: number, series: string | null, ...ys: (number | null)[]][];
}

const OTHERS = "others";
const GAP = 0.12;

export function plotStack(reply: Reply<StackData>, context: Context): Plot {
  const ys = yColumns(reply);
  const rows = reply.parts.flatMap((part) => part.data.rows);
  const names = [...new Set(rows.map((row) => row[2] ?? OTHERS))];
  const lookOf = context.looks.among(
    reply.parts.flatMap(({ data }) => data.names.map((name) => name ?? OTHERS)),
  );
  const keys: Key[] = names.map((name) => ({
    name,
    fill: name === OTHERS ? theme().grid : seriesColour(lookOf(name)),
  }));
  const bands = reply.parts.flatMap((part) =>
    ys.map((column, y) => {
      const sums = new Map<number, number>();
      const pieces = part.data.rows
        .filter((row) => !context.hidden.has(row[2] ?? OTHERS) && row[3 + y])
        .map((row) => {
          const below = sums.get(row[0]) ?? 0;
          sums.set(row[0], below + Number(row[3 + y]));
          return { row, below, value: Number(row[3 + y]) };
        });
      const name = [reply.parts.length > 1 && part.run, label(column.name)]
        .filter(Boolean)
        .join(" · ");
      return { name, pieces, most: extentOf(sums.values(), 0)[1] };
    }),
  );
  const most = Math.max(...bands.map((band) => (band.pieces.length > 0 ? band.most : 0))) || 1;
  const xColumn = columnNamed(reply, reply.chart.x);
  const folded = total(reply, (data) => (data.series > 8 ? data.series - 7 : 0));

  return {
    x: { ...axisOf(xColumn, extentOf(rows.flatMap((row) => [row[0], row[1]]))), title: "Time" },
    y: {
      title: `Each from 0 to ${format(most, unitOf(ys[0] ?? xColumn))}`,
      extent: [0, bands.length * (1 + GAP) - GAP],
      isDownward: true,
      ticks: bands.map(({ name }, i) => ({ at: i * (1 + GAP) + 0.5, text: name })),
    },
    keys,
    note: folded ? `The smallest ${count(folded)} are summed as others.` : "",
    height: Math.min(600, 62 + 105 * bands.length),
    draw({ x, y }) {
      const layers = new Map(keys.map((key): [string, Layer] => [key.name, { ...key, path: "" }]));
      const marks = bands.flatMap(({ pieces }, band) =>
        pieces.map(({ row, below, value }): Mark => {
          const layer = layers.get(row[2] ?? OTHERS) as Layer;
          const [top, bottom] = [below + value, below].map((share) =>
            y(band * (1 + GAP) + 1 - share / most),
          ) as [number, number];
          const [left, right] = [Math.max(-1e5, x(row[0])), Math.min(1e5, x(row[1]))];
          const path = box(left, top, right - left - (right - left > 5 ? 1 : 0), bottom - top);
          layer.path += path;
          return {
            box: [left, top, right, bottom],
            details: () => ({
              layers: [{ path, fill: layer.fill }],
              lines: [
                [label(reply.chart.series ?? ""), row[2] ?? OTHERS],
                ...ys.map((column, i): [string, string] => [
                  label(column.name),
                  format(row[3 + i], unitOf(column)),
                ]),
                ["From", format(row[0], unitOf(xColumn))],
                ["To", format(row[1], unitOf(xColumn))],
              ],
              zoom: [row[0], row[1]],
            }),
          };
        }),
      );
      return { layers: [...layers.values()], marks };
    },
  };
}
