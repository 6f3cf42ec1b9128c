// Stretches of x, in a row for each series.
import type { Reply, Row } from "../api";
import { count, label } from "../format";
import { seriesColour, theme } from "../theme";
import {
  axisOf,
  box,
  type Context,
  columnNamed,
  extentOf,
  type Layer,
  type Mark,
  type Plot,
  rowHref,
  rowLines,
  total,
} from "./plot";
import type { PointData } from "./points";

export function plotSpans(reply: Reply<PointData>, context: Context): Plot {
  const series = reply.columns.findIndex(({ name }) => name === reply.chart.series);
  const spans = reply.parts.flatMap((part) =>
    part.data.rows.map((row: Row) => {
      const [from = 0, to = 0, merged = 1] = row.slice(-3) as number[];
      const own = String(row[series] ?? "unknown");
      return { from, to, merged, own, run: part.run, row, runId: part.run_id };
    }),
  );
  const nameOf = (run: string | null, own: string): string =>
    reply.parts.length > 1 ? `${run} · ${own}` : own;
  const names = reply.parts.flatMap(({ run, data }) =>
    (data.names ?? []).map((own) => nameOf(run, own ?? "unknown")),
  );
  const lookOf = context.looks.among(
    reply.parts.flatMap(({ data }) => data.names ?? []).map((own) => own ?? "unknown"),
  );
  const inView = total(reply, (data) => data.in_view);
  const extent = extentOf(spans.flatMap(({ from, to }) => [from, to]));

  return {
    x: { ...axisOf(columnNamed(reply, reply.chart.x), extent), title: "Time" },
    y: {
      title: label(reply.chart.series ?? ""),
      extent: [0, Math.max(1, names.length)],
      isDownward: true,
      ticks: names.map((text, i) => ({ at: i + 0.5, text })),
    },
    keys: [],
    note:
      spans.length < inView
        ? `${count(spans.length)} bars stand for ${count(inView)} rows: those that start in one pixel are merged.`
        : "",
    isCoarse: spans.length < inView,
    height: Math.min(520, 82 + 24 * names.length),
    draw({ x, y }) {
      const layers = new Map<string, Layer>();
      const marks = spans.map(({ from, to, merged, own, run, row, runId }): Mark => {
        const at = names.indexOf(nameOf(run, own));
        const [top, bottom] = [y(at + 0.15), y(at + 0.85)];
        const left = Math.max(-1e5, x(from));
        const right = Math.max(left + 1, Math.min(1e5, x(to)));
        const path = box(left, top, right - left, bottom - top);
        const layer = layers.get(own) ?? { path: "", fill: seriesColour(lookOf(own)) };
        layers.set(own, { ...layer, path: layer.path + path });
        return {
          box: [left, top, right, bottom],
          details: () => ({
            layers: [{ path, stroke: theme().ink }],
            lines:
              merged > 1
                ? [[own, `${count(merged, "row")}; click to zoom in`]]
                : rowLines(reply.columns, row),
            href: rowHref(reply.columns, row, runId),
            zoom: merged > 1 ? [from, to] : undefined,
          }),
        };
      });
      return { layers: [...layers.values()], marks };
    },
  };
}
