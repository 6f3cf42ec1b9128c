// Lines and steps. A bin of several rows is drawn from its least to its greatest value.
import type { Reply } from "../api";
import { count, format, label, unitOf } from "../format";
import { seriesColour, theme } from "../theme";
import { entityHref } from "../view";
import {
  axisOf,
  box,
  type Context,
  columnNamed,
  extentOf,
  type Key,
  type Layer,
  linkKind,
  looksOf,
  type Mark,
  type Plot,
  RING,
  type Scales,
  seriesName,
  symbolAt,
  total,
  valueAxis,
  yColumns,
} from "./plot";
import { DAY } from "./ticks";

export interface LineData {
  total: number;
  in_view: number;
  bin_width: number | null;
  /** If x stands for names, those of 1, 2 and so on. */
  places?: string[];
  series: { name: string | null; bins: (number | null)[][] }[];
}

interface Bin {
  from: number;
  to: number;
  rows: number;
  least: number;
  most: number;
  last: number;
  mean: number;
}

interface Line extends Key {
  bins: Bin[];
  unit?: string;
  title: string;
  href?: string;
  /** For a level over a run's time, which is 0 at first and holds to the end of the run. */
  runEnd?: number;
}

interface Grid {
  from: number;
  width: number;
}

const DASHES = [undefined, "6 3", "2 3", "9 3 2 3"];

function binsOf(numbers: (number | null)[][], y: number): Bin[] {
  return numbers.flatMap((bin) => {
    const [from, to, rows] = bin as [number, number, number];
    const [least, most, last, mean] = bin.slice(3 + 4 * y);
    return typeof least === "number" && typeof most === "number"
      ? [{ from, to, rows, least, most, last: last ?? most, mean: mean ?? most }]
      : [];
  });
}

function linesOf(reply: Reply<LineData>, context: Context): Line[] {
  const kind = linkKind(columnNamed(reply, reply.chart.series));
  const ys = yColumns(reply);
  const isOneEach = !reply.chart.series && ys.length === 1;
  const lookOf = looksOf(
    reply,
    context,
    reply.parts.flatMap((part) => part.data.series.map(({ name }) => name)),
  );
  return reply.parts.flatMap((part, run) =>
    part.data.series.flatMap((series) =>
      ys.map((column, y) => {
        const index = isOneEach ? run : lookOf(series.name, column);
        return {
          name: seriesName(reply, part, series.name, column),
          stroke: seriesColour(index),
          dash: DASHES[(run + Math.floor(index / theme().series.length)) % DASHES.length],
          width: 1.6,
          bins: binsOf(series.bins, y),
          unit: unitOf(column),
          title: label(column.name),
          runEnd: reply.chart.type === "step" ? context.ends?.get(part.run_id) : undefined,
          href:
            kind && series.name && part.run_id
              ? entityHref(kind, part.run_id, series.name)
              : undefined,
        };
      }),
    ),
  );
}

/** Renderers fail on paths that reach very far out of view. */
function pixel(value: number): string {
  return Math.max(-1e5, Math.min(1e5, value)).toFixed(1);
}

function heldToEnd({ runEnd, bins }: Line, { x }: Scales): string {
  const last = bins.at(-1);
  return last && runEnd !== undefined && runEnd > last.to ? `H${pixel(x(runEnd))}` : "";
}

function pathOf(line: Line, { x, y }: Scales, isStep: boolean): string {
  const at = (value: number): string => pixel(x(value));
  const up = (value: number): string => y(value).toFixed(1);
  return line.bins
    .map((bin, i) => {
      const first =
        line.runEnd !== undefined ? `M${at(0)} ${up(0)}H${at(bin.from)}V` : `M${at(bin.from)} `;
      const start = i === 0 ? first : isStep ? `H${at(bin.from)}V` : `L${at(bin.from)} `;
      return bin.rows === 1
        ? `${start}${up(bin.last)}${i === 0 ? "h0" : ""}`
        : `${start}${up(bin.least)}V${up(bin.most)}L${at(bin.to)} ${up(bin.last)}`;
    })
    .join("");
}

/** A level's mean holds across its bin, and its last value across the empty bins that follow. */
function meanSteps(line: Line, { x, y }: Scales, grid: Grid): string[] {
  const edge = (number: number): string => pixel(x(grid.from + number * grid.width));
  const numberOf = (bin: Bin): number => Math.floor((bin.from - grid.from) / grid.width);
  return line.bins.map((bin, i) => {
    const number = numberOf(bin);
    const next = line.bins[i + 1];
    const start = i === 0 ? `M${edge(number)} ` : `H${edge(number)}V`;
    const isBeforeGap = !next || numberOf(next) > number + 1;
    const held = isBeforeGap ? `V${y(bin.last).toFixed(1)}` : "";
    return `${start}${y(bin.mean).toFixed(1)}H${edge(number + 1)}${held}`;
  });
}

/** Where rows crowd, their extremes would blot out the other lines, so they become a pale band. */
function crowdedLayers(line: Line, scales: Scales, levelGrid?: Grid): [string, Layer] {
  const { x, y } = scales;
  const at = (bin: Bin): string => pixel(x((bin.from + bin.to) / 2));
  const steps = levelGrid
    ? meanSteps(line, scales, levelGrid)
    : line.bins.map((bin, i) => `${i ? "L" : "M"}${at(bin)} ${y(bin.mean).toFixed(1)}`);
  const ranges = line.bins.map((bin) =>
    bin.rows > 1 ? box(Number(at(bin)) - 1.2, y(bin.most), 2.4, y(bin.least) - y(bin.most)) : "",
  );
  return [ranges.join(""), { ...line, width: 1.2, path: steps.join("") }];
}

export function plotLines(reply: Reply<LineData>, context: Context): Plot {
  const keys = linesOf(reply, context);
  const isStep = reply.chart.type === "step";
  const xColumn = columnNamed(reply, reply.chart.x);
  const places = reply.parts[0]?.data.places;
  const [from, to] = context.xRange ?? [-Infinity, Infinity];

  // A bin that holds all before or after the range counts only by its one value.
  const shown = keys
    .filter((line) => !context.hidden.has(line.name))
    .map((line) => ({
      ...line,
      bins: line.bins.map((bin) =>
        bin.to < from || bin.from > to
          ? {
              ...bin,
              from: bin.to < from ? bin.to : bin.from,
              rows: 1,
              least: bin.last,
              most: bin.last,
            }
          : bin,
      ),
    }));
  const values = shown.flatMap((line) =>
    line.bins
      .filter((bin, i) => bin.from <= to && (line.bins[i + 1]?.from ?? Infinity) >= from)
      .flatMap((bin) => [bin.least, bin.most]),
  );
  const width = reply.parts.find((part) => part.data.bin_width)?.data.bin_width;
  const rows = total(reply, (data) => data.in_view);
  const isCrowded =
    rows > 3 * total(reply, (data) => data.series.flatMap((each) => each.bins).length) &&
    rows > 5000;

  const start = xColumn.name === "time_s" ? 0 : Math.min(...keys.map((k) => k.bins[0]?.from ?? 0));
  const grid = isStep && width ? { from: context.xRange?.[0] ?? start, width } : undefined;

  function markOf(line: Line, layer: Layer, bin: Bin, until: number, { x, y }: Scales): Mark {
    const value = (number: number): string => format(number, line.unit);
    const lines: [string, string][] = [
      [label(xColumn.name), places?.[bin.to - 1] ?? format(bin.to, unitOf(xColumn))],
    ];
    return {
      box: [x(bin.from), y(bin.most), x(until), y(bin.least)],
      details: () => ({
        layers: [
          { ...layer, width: 2.2 },
          { path: symbolAt(RING, x(bin.to), y(bin.last)), stroke: line.stroke },
        ],
        lines: [
          [line.name === line.title ? line.title : line.name, value(bin.last)],
          ...lines,
          ...(bin.rows > 1
            ? [
                [`Over ${count(bin.rows)} values`, `${value(bin.least)} to ${value(bin.most)}`] as [
                  string,
                  string,
                ],
              ]
            : []),
        ],
        href: line.href,
      }),
    };
  }

  return {
    x: {
      ...axisOf(
        xColumn,
        places
          ? [0.7, places.length + 0.3]
          : extentOf(keys.flatMap((line) => [line.bins[0]?.from, line.bins.at(-1)?.to])),
      ),
      isWhole:
        xColumn.kind === "time" &&
        keys.every(({ bins }) => bins.every((bin) => bin.to % DAY === 0)),
      ticks: places?.map((text, i) => ({ at: i + 1, text })),
    },
    y: valueAxis(reply, values),
    keys,
    isCoarse: !!width,
    note: width
      ? `${count(rows)} values in bins of ${format(width, unitOf(xColumn))}, ${isCrowded ? `with each one's mean${isStep ? " over time" : ""} as a line and its extremes in grey` : "each drawn with its extremes"}.`
      : "",
    draw(scales) {
      const crowded = isCrowded ? shown.map((line) => crowdedLayers(line, scales, grid)) : [];
      const layers = shown.map((line, i) => {
        const drawn = crowded[i]?.[1] ?? { path: pathOf(line, scales, isStep) };
        return { ...line, ...drawn, path: drawn.path + heldToEnd(line, scales) };
      });
      const marks = layers.flatMap((line) =>
        line.bins.map((bin, i) =>
          markOf(
            line,
            line,
            bin,
            (isStep && (line.bins[i + 1]?.from ?? line.runEnd)) || bin.to,
            scales,
          ),
        ),
      );
      const band = {
        path: crowded.map(([path]) => path).join(""),
        fill: theme().faint,
        opacity: 0.2,
      };
      return { layers: [band, ...layers], marks };
    },
  };
}
