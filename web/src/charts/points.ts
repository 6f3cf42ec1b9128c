// Scatter plots and bars: a mark for each row.
import type { Column, Part, Reply, Row } from "../api";
import { count, format, inOrder, label } from "../format";
import { seriesColour, theme } from "../theme";
import type { Range } from "../view";
import {
  type Axis,
  axisOf,
  box,
  type Context,
  CROSS,
  columnNamed,
  extentOf,
  isMarked,
  type Key,
  type Layer,
  looksOf,
  type Mark,
  type Plot,
  RING,
  rowHref,
  rowLines,
  type Scales,
  SYMBOLS,
  seriesName,
  symbolAt,
  total,
  valueAxis,
  yColumns,
} from "./plot";

/** Each row ends with its x, and the number of rows that it stands for. */
export interface PointData {
  total: number;
  in_view: number;
  rows: Row[];
  /** The series, also those that are out of view. */
  names?: (string | null)[];
}

interface Point {
  x: number;
  y: number | null;
  row: Row;
  part: Part<PointData>;
  key: Key;
  isFlagged: boolean;
  /** Its row's flag is true, as for a bottleneck, or its task is marked. */
  standsOut: boolean;
}

const FLAGGED = "failed or lost";

function isTrouble(outcome: unknown): boolean {
  return outcome === "failed" || outcome === "lost";
}

function pointsOf(reply: Reply<PointData>, context: Context): Point[] {
  const at = (name?: string): number => reply.columns.findIndex((column) => column.name === name);
  const [series, flag] = [at(reply.chart.series), at(reply.chart.flag)];
  const ys = yColumns(reply);
  const keys = new Map<string, Key>();
  const lookOf = looksOf(
    reply,
    context,
    reply.parts.flatMap((part) => part.data.names ?? []),
  );

  function keyOf(part: Part<PointData>, own: string | null, column: Column): Key {
    const run = reply.parts.indexOf(part);
    const name = seriesName(reply, part, own, column);
    if (!keys.has(name)) {
      const inRun = lookOf(own, column);
      const index =
        reply.parts.length > 1 && reply.chart.type !== "bar" ? run : inRun + run * ys.length;
      keys.set(name, {
        name,
        fill: isTrouble(name) ? theme().bad : seriesColour(index),
        symbol: reply.chart.type === "bar" ? undefined : SYMBOLS[inRun % SYMBOLS.length],
      });
    }
    return keys.get(name) as Key;
  }

  return reply.parts.flatMap((part) =>
    part.data.rows.flatMap((row) =>
      ys.map((column) => {
        const y = row[at(column.name)];
        const standsIn = column === ys[0] && ys.every(({ name }) => row[at(name)] === null);
        return {
          x: row.at(-2) as number,
          y: typeof y === "number" ? y : null,
          row,
          part,
          key: keyOf(part, row[series] === null ? null : String(row[series]), column),
          isFlagged: isTrouble(row[flag]) && (y !== null || standsIn),
          standsOut: row[flag] === true || isMarked(reply.columns, row, context.marked),
        };
      }),
    ),
  );
}

/** Bars of one name stand side by side, whichever run or series they are of. */
function placeBars(points: Point[], column: number, xAxis: Axis): number {
  const groups = new Map<string, Point[]>();
  for (const point of points) {
    const name = format(point.row[column] ?? "unknown", xAxis.unit);
    groups.set(name, [...(groups.get(name) ?? []), point]);
  }
  const width =
    0.8 /
    extentOf(
      [...groups.values()].map((group) => group.length),
      0,
    )[1];
  xAxis.ticks = [...groups].map(([text, group], i) => {
    for (const [place, point] of group.entries()) {
      point.x = i + 1 + (place - (group.length - 1) / 2) * width;
    }
    return { at: i + 1, text: group.some((point) => point.standsOut) ? `▲ ${text}` : text };
  });
  xAxis.extent = [0.4, groups.size + 0.6];
  return width;
}

/** Where y only numbers some things, the axis has their names. */
function namedAxis(reply: Reply<PointData>, points: Point[]): Axis | undefined {
  const at = reply.columns.findIndex(({ name }) => name === reply.chart.names);
  const names = new Map(points.map(({ y, row }) => [y ?? 0, String(row[at])]));
  const ticks = [...names].map(([y, text]) => ({ at: y, text })).sort((a, b) => a.at - b.at);
  const extent: Range = [0.5, extentOf(names.keys(), 0)[1] + 0.5];
  return at < 0
    ? undefined
    : { title: label(reply.chart.names ?? ""), extent, ticks, isDownward: true };
}

function noteOn(reply: Reply<PointData>, points: Point[]): string {
  const [inView, drawn] = [
    total(reply, (data) => data.in_view),
    total(reply, (data) => data.rows.length),
  ];
  const unknown = points.reduce(
    (sum, point) => sum + (point.y === null ? (point.row.at(-1) as number) : 0),
    0,
  );
  return [
    drawn < inView &&
      `${count(drawn)} marks stand for ${count(inView)} rows: only those that would overlap are merged.`,
    unknown > 0 &&
      `${count(unknown, "value")} ${unknown === 1 ? "is" : "are"} unknown${points.some((point) => point.y === null && point.isFlagged) ? ", and failures among them are drawn at 0" : " and not drawn"}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function plotPoints(reply: Reply<PointData>, context: Context): Plot {
  const all = pointsOf(reply, context);
  const xColumn = columnNamed(reply, reply.chart.x);
  const isBar = reply.chart.type === "bar";
  const [low, high] = extentOf(all.map((point) => point.x));
  const margin = Math.max((high - low) / 60, xColumn.kind === "text" || isBar ? 0.6 : 0);
  const xAxis = axisOf(xColumn, [low - margin, high + margin], xColumn.kind === "text");
  const isThinned = reply.parts.some((part) => part.data.rows.length < part.data.total);
  const barWidth =
    isBar && xColumn.kind !== "number" && !isThinned
      ? placeBars(all, reply.columns.indexOf(xColumn), xAxis)
      : 0.8;
  if (xColumn.kind === "text" && !xAxis.ticks) {
    xAxis.title += "s, in order";
  }

  const flagKey: Key = { name: FLAGGED, stroke: theme().bad, width: 2, symbol: CROSS };
  const shown = all.filter(
    (point) =>
      !context.hidden.has(point.key.name) &&
      (point.isFlagged ? !context.hidden.has(FLAGGED) : point.y !== null),
  );
  const [from, to] = context.xRange ?? xAxis.extent;
  const values = shown
    .filter((point) => point.x >= from && point.x <= to)
    .map((point) => point.y ?? 0);
  const keys = [
    ...new Set(
      all.filter((point) => point.y !== null || point.isFlagged).map((point) => point.key),
    ),
  ];

  const singlesOut = shown.some((point) => point.standsOut);

  function layerOf(point: Point, { x, y }: Scales): [Layer, Mark["box"]] {
    const [px, py] = [x(point.x), y(point.y ?? 0)];
    if (!isBar) {
      const key = point.isFlagged ? flagKey : point.key;
      return [{ ...key, path: symbolAt(key.symbol ?? "", px, py) }, [px, py, px, py]];
    }
    const half = Math.min(32, Math.max(0.75, (x(point.x + barWidth) - px) / 2 - 0.5));
    const [top, bottom] = [Math.min(py, y(0) - 1), Math.max(py, y(0))];
    return [
      { ...point.key, path: box(px - half, top, 2 * half, bottom - top) },
      [px - half, top, px + half, bottom],
    ];
  }

  return {
    x: xAxis,
    y: namedAxis(reply, all) ?? valueAxis(reply, values, all[0]?.row),
    keys: [
      ...keys.sort((a, b) => inOrder(a.name, b.name)),
      ...(all.some((point) => point.isFlagged) ? [flagKey] : []),
    ],
    note: [
      noteOn(reply, all),
      isBar && singlesOut && `▲ ${label((reply.chart.flag ?? "marked").replace(/^is_/, ""))}.`,
    ]
      .filter(Boolean)
      .join(" "),
    isCoarse: reply.parts.some(({ data }) => data.rows.length < data.in_view),
    draw(scales) {
      const layers = new Map<Key, Layer>(
        [...keys, flagKey].map((key) => [
          key,
          { ...key, path: "", opacity: singlesOut ? 0.35 : key === flagKey || isBar ? 1 : 0.8 },
        ]),
      );
      const onTop: Layer[] = [];
      const marks = shown.map((point): Mark => {
        const [own, bounds] = layerOf(point, scales);
        const others = (point.row.at(-1) as number) - 1;
        (layers.get(point.isFlagged && !isBar ? flagKey : point.key) as Layer).path += own.path;
        const ring = { path: symbolAt(RING, bounds[0], bounds[1]), stroke: theme().ink };
        const highlight = isBar ? [own] : [own, ring];
        if (point.standsOut) {
          onTop.push(...highlight);
        }
        return {
          box: bounds,
          details: () => ({
            layers: highlight,
            lines: [
              ...(reply.parts.length > 1
                ? [["Run", point.part.run ?? ""] as [string, string]]
                : []),
              ...rowLines(reply.columns, point.row),
              ...(others > 0 ? [["Under it", count(others, "more row")] as [string, string]] : []),
            ],
            href: rowHref(reply.columns, point.row, point.part.run_id),
          }),
        };
      });
      return { layers: [...layers.values(), ...onTop], marks };
    },
  };
}
