// How the values of x are distributed in each series: in bins, or as a cumulative curve.
import type { Reply } from "../api";
import { count, format, label, unitOf } from "../format";
import { seriesColour } from "../theme";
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
  RING,
  symbolAt,
} from "./plot";

type Bin = [from: number, to: number, rows: number];
type Step = [x: number, share: number];

export interface HistogramData {
  total: number;
  series: { name: string | null; bins: Bin[]; steps: Step[] }[];
}

interface Series {
  name: string;
  colour: string;
  run: number;
  bins: Bin[];
  steps: Step[];
}

function seriesOf(reply: Reply<HistogramData>, context: Context): Series[] {
  const nameOf = (own: string | null): string => own ?? "unknown";
  const lookOf = context.looks.among(
    reply.parts.flatMap(({ data }) => data.series.map(({ name }) => nameOf(name))),
  );
  return reply.parts.flatMap((part, run) =>
    part.data.series.map(({ name, bins, steps }) => {
      const words = [reply.parts.length > 1 && part.run, reply.chart.series && nameOf(name)];
      return {
        name: words.filter(Boolean).join(" · ") || "Count",
        colour: seriesColour(reply.chart.series ? lookOf(nameOf(name)) : run),
        run,
        bins,
        steps,
      };
    }),
  );
}

/** The series of a run are stacked, and runs are laid over one another. */
export function plotHistogram(reply: Reply<HistogramData>, context: Context): Plot {
  const column = columnNamed(reply, reply.chart.x);
  const all = seriesOf(reply, context);
  const heights = new Map<string, number>();
  const bars = all
    .filter(({ name }) => !context.hidden.has(name))
    .flatMap(({ name, colour, run, bins }) =>
      bins.map(([from, to, rows]) => {
        const below = heights.get(`${run} ${from}`) ?? 0;
        heights.set(`${run} ${from}`, below + rows);
        return { name, colour, from, to, rows, below };
      }),
    );
  return {
    x: axisOf(column, extentOf(all.flatMap(({ bins }) => bins.flatMap((bin) => bin.slice(0, 2))))),
    y: { title: "Count", extent: extentOf(heights.values(), 0), isWhole: true },
    keys: all.map(({ name, colour }): Key => ({ name, fill: colour })),
    note: "",
    draw({ x, y }) {
      const layers: Layer[] = [];
      const marks = bars.map(({ name, colour, from, to, rows, below }): Mark => {
        const [top, bottom] = [Math.min(y(below + rows), y(below) - 2), y(below)];
        const layer = {
          fill: colour,
          path: box(x(from), top, Math.max(1, x(to) - x(from) - 1), bottom - top),
        };
        const range = [from, to].map((end) => format(end, unitOf(column))).join(" to ");
        layers.push({ ...layer, opacity: reply.parts.length > 1 ? 0.6 : 1 });
        return {
          box: [x(from), top, x(to), bottom],
          details: () => ({
            layers: [layer],
            lines: [
              [label(column.name), range],
              [name, count(rows)],
            ],
            zoom: [from, to],
          }),
        };
      });
      return { layers, marks };
    },
  };
}

export function plotCumulative(reply: Reply<HistogramData>, context: Context): Plot {
  const column = columnNamed(reply, reply.chart.x);
  const curves = seriesOf(reply, context).map(({ name, colour, run, steps }) => ({
    name,
    steps,
    stroke: colour,
    dash: run > 0 ? `${8 / run} 3` : undefined,
  }));
  return {
    x: axisOf(
      column,
      extentOf(
        curves.flatMap(({ steps }) => steps.map(([x]) => x)),
        0,
      ),
    ),
    y: { title: "Share up to there", unit: "percent", extent: [0, 100] },
    keys: curves,
    note: "",
    draw({ x, y, edges: [, right] }) {
      const shown = curves.filter(
        ({ name, steps }) => !context.hidden.has(name) && steps.length > 0,
      );
      const layers = shown.map((curve) => {
        const corners = curve.steps.map(
          ([at, share], i) =>
            `${i ? "H" : "M"}${Math.max(-1e5, x(at))}${i ? "" : ` ${y(0)}`}V${y(100 * share)}`,
        );
        return { ...curve, path: `${corners.join("")}H${right}` };
      });
      const marks = layers.flatMap((curve) =>
        curve.steps.map(
          ([at, share]): Mark => ({
            box: [x(at), y(100 * share), x(at), y(100 * share)],
            details: () => ({
              layers: [
                curve,
                { path: symbolAt(RING, x(at), y(100 * share)), stroke: curve.stroke },
              ],
              lines: [
                [curve.name, format(100 * share, "percent")],
                ["Up to", format(at, unitOf(column))],
              ],
            }),
          }),
        ),
      );
      return { layers, marks };
    },
  };
}
