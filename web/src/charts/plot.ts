// What each type of chart makes of its data. The frame draws it, and does all the interacting.
import type { Column, Part, Reply, Row } from "../api";
import { format, headings, inOrder, label, unitOf } from "../format";
import type { Looks } from "../looks";
import { type Changes, entityHref, type Range } from "../view";

export interface Axis {
  title: string;
  unit?: string;
  extent: Range;
  /** It has only whole numbers, or if it is of times, only whole days. */
  isWhole?: boolean;
  /** Names in place of numbers. */
  ticks?: { at: number; text: string }[];
  isDownward?: boolean;
}

export interface Scales {
  x: (value: number) => number;
  y: (value: number) => number;
  /** The left and right of what is in view, in pixels. */
  edges: [number, number];
}

export interface Style {
  fill?: string;
  stroke?: string;
  width?: number;
  dash?: string;
  opacity?: number;
}

export interface Layer extends Style {
  path: string;
}

export interface Caption {
  x: number;
  y: number;
  text: string;
  size: number;
}

/** Something to point at. Its box is left, top, right and bottom, in pixels. */
export interface Mark {
  box: [number, number, number, number];
  /** It gives way to any other that is close. */
  isBackground?: boolean;
  details(): {
    layers: Layer[];
    lines: [string, string][];
    href?: string;
    changes?: Changes;
    zoom?: Range;
  };
}

export interface Key extends Style {
  name: string;
  symbol?: string;
}

export interface Plot {
  x: Axis;
  y: Axis;
  keys: Key[];
  /** What was merged or left out. */
  note: string;
  /** Zooming in would show more. */
  isCoarse?: boolean;
  /** How to work it, which a saved picture leaves out. */
  hint?: string;
  height?: number;
  /** It has no axes, and one scale in both directions. */
  isMap?: boolean;
  /** Where a map opens, if it is too large to be read whole. */
  focus?: { x: number; y: number };
  controls?: HTMLElement[];
  draw(scales: Scales): { layers: Layer[]; marks: Mark[]; captions?: Caption[] };
}

export interface Context {
  hidden: Set<string>;
  marked: Set<string>;
  looks: Looks;
  xRange?: Range;
  key: string;
  width: number;
  /** For a chart over the runs' time, when each ended. */
  ends?: Map<number, number>;
}

export function box(left: number, top: number, width: number, height: number): string {
  return `M${left.toFixed(1)} ${top.toFixed(1)}h${width.toFixed(1)}v${height.toFixed(1)}h${(-width).toFixed(1)}z`;
}

/** Paths from a point's centre. Shapes tell series apart where colour cannot. */
export const SYMBOLS = [
  "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  "m-2.7-2.7h5.4v5.4h-5.4z",
  "m0-3.6l3.5 6.2h-7z",
  "m0-3.7l3.7 3.7l-3.7 3.7l-3.7-3.7z",
  "m0 3.6l3.5-6.2h-7z",
];
export const CROSS = "m-4-4l8 8m0-8l-8 8";
export const RING = "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0";

export function symbolAt(symbol: string, x: number, y: number): string {
  return `M${x.toFixed(1)} ${y.toFixed(1)}${symbol}`;
}

export function extentOf(values: Iterable<number | null | undefined>, start?: number): Range {
  let [low, high] = [start ?? Infinity, start ?? -Infinity];
  for (const value of values) {
    if (typeof value === "number") {
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  return low < high ? [low, high] : Number.isFinite(low) ? [low, low + 1] : [0, 1];
}

export function columnNamed(reply: Reply, names?: string | string[]): Column {
  const [name = ""] = [names ?? []].flat();
  return reply.columns.find((column) => column.name === name) ?? { name };
}

export function axisOf(column: Column, extent: Range, isWhole = false): Axis {
  return { title: column.title ?? label(column.name), unit: unitOf(column), extent, isWhole };
}

/** The axis of all the y columns. `row` is any of the report's, for a chart with `y_named_by`. */
export function valueAxis(reply: Reply, values: number[], row: Row = []): Axis {
  const [first = { name: "" }, second] = yColumns(reply);
  const measure = row[reply.columns.findIndex(({ name }) => name === reply.chart.y_named_by)];
  const column = typeof measure === "string" ? { name: measure } : first;
  const axis = axisOf(column, extentOf(values, 0), values.every(Number.isInteger));
  return { ...axis, title: reply.chart.y_title ?? (second ? "Value" : axis.title) };
}

/** The numbers of the looks of a chart's series, or where it has none, of its y columns. */
export function looksOf(
  reply: Reply,
  context: Context,
  names: (string | null)[],
): (own: string | null, y: Column) => number {
  const ys = yColumns(reply).map(({ name }) => name);
  if (!reply.chart.series) {
    const lookOf = context.looks.among(ys);
    return (_, y) => (ys.length > 1 ? lookOf(y.name) : 0);
  }
  const lookOf = context.looks.among(
    [...new Set(names.map((name) => name ?? "unknown"))].sort(inOrder),
  );
  return (own, y) =>
    lookOf(own ?? "unknown") * Math.max(1, ys.length) + Math.max(0, ys.indexOf(y.name));
}

export function isMarked(columns: Column[], row: Row, marked: Set<string>): boolean {
  return marked.has(String(row[columns.findIndex(({ name }) => name === "task")]));
}

export function yColumns(reply: Reply): Column[] {
  return [reply.chart.y ?? []].flat().map((name) => columnNamed(reply, name));
}

/** From what tells it from the chart's other series: its run, its own name and its column. */
export function seriesName(
  reply: Reply,
  part: Part<unknown>,
  own: string | null,
  y: Column,
): string {
  const parts = [
    reply.parts.length > 1 && part.run,
    reply.chart.series && (own ?? "unknown"),
    yColumns(reply).length > 1 && label(y.name),
  ];
  return parts.filter(Boolean).join(" · ") || label(y.name);
}

export function linkKind(column: Column): string | undefined {
  return column.link ?? ["task", "worker", "file"].find((kind) => kind === column.name);
}

/** A column that links to a run also says which run the row's other names are of. */
export function cellHref(
  columns: Column[],
  row: Row,
  at: number,
  runId: number,
): string | undefined {
  const declared = linkKind(columns[at] ?? { name: "" });
  const kind =
    declared === "kind" ? String(row[columns.findIndex(({ name }) => name === "kind")]) : declared;
  const ownRun = Number(row[columns.findIndex(({ link }) => link === "run")] ?? runId);
  return kind && row[at] !== null && ownRun ? entityHref(kind, ownRun, String(row[at])) : undefined;
}

export function rowHref(columns: Column[], row: Row, runId: number): string | undefined {
  return columns.map((_, at) => cellHref(columns, row, at, runId)).find(Boolean);
}

export function rowLines(columns: Column[], row: Row): [string, string][] {
  const names = headings(columns);
  return columns.flatMap((column, i): [string, string][] =>
    row[i] === null ? [] : [[names[i] ?? "", format(row[i], unitOf(column))]],
  );
}

export function total<Data>(reply: Reply<Data>, of: (data: Data) => number): number {
  return reply.parts.reduce((sum, part) => sum + of(part.data), 0);
}
