// A curve for each series. Its y columns are the value, the two ends of its bar, and a reference.
import type { Reply, Row } from "../api";
import { label } from "../format";
import { seriesColour, theme } from "../theme";
import {
  axisOf,
  type Context,
  columnNamed,
  extentOf,
  type Key,
  type Layer,
  type Mark,
  type Plot,
  RING,
  rowLines,
  SYMBOLS,
  symbolAt,
  yColumns,
} from "./plot";
import type { PointData } from "./points";

export function plotErrorBars(reply: Reply<PointData>, context: Context): Plot {
  const ys = yColumns(reply);
  const [value = -1, low = -1, high = -1, reference = -1] = ys.map((y) => reply.columns.indexOf(y));
  const series = reply.columns.findIndex(({ name }) => name === reply.chart.series);
  const curves = new Map<string, Row[]>();
  for (const part of reply.parts) {
    for (const row of part.data.rows.filter((each) => each[value] !== null)) {
      const own = [reply.parts.length > 1 && part.run, row[series]].filter(Boolean).join(" · ");
      const name = own || label(ys[0]?.name ?? "");
      curves.set(name, [...(curves.get(name) ?? []), row]);
    }
  }
  const keys = [...curves.keys()].map(
    (name, i): Key => ({ name, fill: seriesColour(i), symbol: SYMBOLS[i % SYMBOLS.length] }),
  );
  const ideal: Key = { name: label(ys[3]?.name ?? ""), stroke: theme().faint, dash: "5 4" };
  const shown = keys.filter(({ name }) => !context.hidden.has(name));
  const rows = shown.flatMap(({ name }) => curves.get(name) ?? []);
  const hasIdeal = reference >= 0 && !context.hidden.has(ideal.name);
  const xOf = (row: Row): number => row.at(-2) as number;
  const [, right] = extentOf(rows.map(xOf), 0);
  const heights = rows.flatMap((row) => [row[value], row[high], hasIdeal ? row[reference] : 0]);

  return {
    x: axisOf(columnNamed(reply, reply.chart.x), [0, right * 1.05]),
    y: axisOf(columnNamed(reply, reply.chart.y), extentOf(heights as number[], 0)),
    keys: reference < 0 ? keys : [...keys, ideal],
    note: "",
    height: 340,
    draw({ x, y }) {
      const layers: Layer[] = [];
      const marks = shown.flatMap((key) => {
        const own = curves.get(key.name) ?? [];
        const place = (row: Row, at: number): string => `${x(xOf(row))} ${y(Number(row[at]))}`;
        const through = (at: number): string => `M${own.map((row) => place(row, at)).join("L")}`;
        const bars = own
          .filter((row) => typeof row[low] === "number" && typeof row[high] === "number")
          .map((row) => `M${place(row, low)}h4h-8h4L${place(row, high)}h4h-8`);
        layers.push(
          { ...ideal, path: hasIdeal ? through(reference) : "" },
          { stroke: key.fill, path: through(value) + bars.join("") },
        );
        return own.map((row): Mark => {
          const [px, py] = [x(xOf(row)), y(Number(row[value]))];
          layers.push({ ...key, path: symbolAt(key.symbol ?? "", px, py) });
          return {
            box: [px, py, px, py],
            details: () => ({
              layers: [{ path: symbolAt(RING, px, py), stroke: theme().ink }],
              lines: rowLines(reply.columns, row),
            }),
          };
        });
      });
      return { layers, marks };
    },
  };
}
