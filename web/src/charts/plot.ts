// What each type of chart makes of its data. The frame draws it, and does all the interacting.
import type { Column, Part, Reply, Row } from "../api";
import { format, label, unitOf } from "../format";
import { type Changes, entityHref, type Range } from "../view";

export interface Axis {
  title: string;
  unit?: string;
  extent: Range;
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
  height?: number;
  /** It has no axes, and one scale in both directions. */
  isMap?: boolean;
  controls?: HTMLElement[];
  draw(scales: Scales): { layers: Layer[]; marks: Mark[]; captions?: Caption[] };
}

export interface Context {
  hidden: Set<string>;
  /** Keeps a worker's or a category's colour the same in every panel. */
  styleIndex(name: string): number;
  xRange?: Range;
  key: string;
  /** Steps over a run's time rise from nothing. */
  startsAtZero: boolean;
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

export function axisOf(columns: Column[], extent: Range, isWhole = false): Axis {
  const [first = { name: "" }] = columns;
  return {
    title: columns.length === 1 ? label(first.name) : "",
    unit: unitOf(first),
    extent,
    isWhole,
  };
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

export function rowHref(columns: Column[], row: Row, runId: number): string | undefined {
  const at = columns.findIndex((column, i) => linkKind(column) && row[i] !== null);
  const kind = linkKind(columns[at] ?? { name: "" });
  return kind && (runId || kind === "run") ? entityHref(kind, runId, String(row[at])) : undefined;
}

export function rowLines(columns: Column[], row: Row): [string, string][] {
  return columns.flatMap((column, i): [string, string][] =>
    row[i] === null ? [] : [[label(column.name), format(row[i], unitOf(column))]],
  );
}

export function total<Data>(reply: Reply<Data>, of: (data: Data) => number): number {
  return reply.parts.reduce((sum, part) => sum + of(part.data), 0);
}
