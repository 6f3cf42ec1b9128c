// Draws a plot as SVG, the same for the screen and for export.
import { type ScaleLinear, scaleLinear } from "d3-scale";
import { svg } from "../dom";
import { byteUnit, cut, instant } from "../format";
import { theme } from "../theme";
import type { Range } from "../view";
import type { Axis, Layer, Mark, Plot } from "./plot";

export const FONT = "system-ui, Helvetica, Arial, sans-serif";

export interface Rendering {
  element: SVGSVGElement;
  marks: Mark[];
  x: ScaleLinear<number, number>;
  y: ScaleLinear<number, number>;
  /** Left, top, right and bottom. */
  area: [number, number, number, number];
  /** For what is drawn on top, clipped to the area. */
  overlay: SVGGElement;
}

interface Ticks {
  title: string;
  marks: { at: number; text: string }[];
}

let clips = 0;

export function layerElement(layer: Layer): SVGPathElement {
  return svg("path", {
    d: layer.path,
    fill: layer.fill ?? "none",
    stroke: layer.stroke,
    "stroke-width": layer.stroke && (layer.width ?? 1.5),
    "stroke-dasharray": layer.dash,
    "stroke-linejoin": layer.stroke && "round",
    "stroke-linecap": layer.stroke && !layer.dash && "round",
    opacity: layer.opacity,
  });
}

/** The size of the unit that an axis counts in, and its name. */
export function unitOfAxis(axis: Axis, [from, to]: Range): [number, string] {
  const largest = Math.max(Math.abs(from), Math.abs(to));
  if (axis.unit === "bytes") {
    return byteUnit(largest);
  }
  if (axis.unit === "seconds") {
    return largest < 0.1 ? [1e-3, "ms"] : to - from > 36000 ? [3600, "h"] : [1, "s"];
  }
  return [1, axis.unit === "percent" && !axis.title.endsWith("%") ? "%" : ""];
}

function ticksOf(axis: Axis, range: Range, most: number): Ticks {
  if (axis.ticks) {
    const inside = axis.ticks.filter(({ at }) => at >= range[0] && at <= range[1]);
    const every = Math.ceil(inside.length / most);
    return { title: axis.title, marks: inside.filter((_, i) => i % every === 0) };
  }
  const [size, name] = unitOfAxis(axis, range);
  const scale = scaleLinear([range[0] / size, range[1] / size], [0, 1]);
  const wanted = axis.unit === "time" ? most / 2.5 : most;
  const text =
    axis.unit === "time"
      ? (at: number): string => instant(at).slice(0, 16)
      : scale.tickFormat(wanted, ",~f");
  const marks = scale.ticks(wanted).map((at) => ({ at: at * size, text: text(at) }));
  return {
    title:
      axis.title && name
        ? `${axis.title} (${name})`
        : axis.title || (name === "s" ? "Seconds" : name),
    marks: marks.filter(({ at }) => !axis.isWhole || size > 1 || Number.isInteger(at)),
  };
}

/** Widens one range, so that both have the same scale and nothing is drawn above its own size. */
function fitted(
  x: Range,
  y: Range,
  width: number,
  height: number,
  isZoomed: boolean,
): [Range, Range] {
  const perPixel = Math.max((x[1] - x[0]) / width, (y[1] - y[0]) / height, isZoomed ? 0 : 0.85);
  const around = ([from, to]: Range, pixels: number): Range => [
    (from + to - pixels * perPixel) / 2,
    (from + to + pixels * perPixel) / 2,
  ];
  return [around(x, width), around(y, height)];
}

/** Breaks a long name after a punctuation mark, if one falls in the first line. */
function twoLines(name: string, room: number): string[] {
  const head = name.slice(0, room);
  const first = /^.{3,}[ :_./-]/.exec(head)?.[0] ?? head;
  return name.length <= room ? [name] : [first, cut(name.slice(first.length), room)];
}

function axesElement(
  plot: Plot,
  { x, y, area }: Pick<Rendering, "x" | "y" | "area">,
  across: Ticks,
  up: Ticks,
): SVGGElement {
  const { faint, grid } = theme();
  const [left, top, right, bottom] = area;
  const room = (right - left) / Math.max(1, across.marks.length) / 7.4;
  const text = (words: string, px: number, py: number, anchor: string): SVGTextElement =>
    svg("text", { x: px, y: py, "text-anchor": anchor }, words);
  const rules = [
    ...(plot.y.ticks
      ? []
      : up.marks.map(({ at }) => `M${left} ${Math.round(y(at)) + 0.5}H${right}`)),
    ...across.marks.map(
      ({ at }) => `M${Math.round(x(at)) + 0.5} ${plot.y.ticks ? top : bottom}V${bottom + 4}`,
    ),
  ];
  return svg(
    "g",
    { fill: faint, "font-size": 11, class: "axes" },
    layerElement({ path: rules.join(""), stroke: grid, width: 1 }),
    ...across.marks.flatMap((tick) =>
      (plot.x.ticks ? twoLines(tick.text, room) : [tick.text]).map((line, i) =>
        text(line, x(tick.at), bottom + 17 + 13 * i, "middle"),
      ),
    ),
    ...up.marks.map((tick) => text(cut(tick.text, 30), left - 8, y(tick.at) + 4, "end")),
    !plot.x.ticks && text(across.title, (left + right) / 2, bottom + 34, "middle"),
    up.title && text(up.title, 2, 11, "start"),
  );
}

export function render(plot: Plot, width: number, xZoom?: Range, yZoom?: Range): Rendering {
  const height = plot.height ?? 260;
  const [low, high] = plot.y.extent;
  const spare = plot.y.ticks || plot.isMap ? 0 : (high - low) * 0.04;
  let xRange = xZoom ?? plot.x.extent;
  let yRange: Range = yZoom ?? [low - spare / 2, high + spare];
  if (plot.isMap) {
    [xRange, yRange] = fitted(xRange, yRange, width, height, xZoom !== undefined);
  }

  const up = ticksOf(plot.y, yRange, (height - 60) / (plot.y.ticks ? 13 : 40));
  const longest = up.marks.reduce(
    (most, tick) => Math.max(most, Math.min(30, tick.text.length)),
    0,
  );
  const area: Rendering["area"] = plot.isMap
    ? [0, 0, width, height]
    : [Math.max(46, 14 + 6.6 * longest), plot.y.ticks ? 4 : 22, width - 14, height - 40];
  const [left, top, right, bottom] = area;
  const x = scaleLinear(xRange, [left, right]);
  const y = scaleLinear(yRange, plot.y.isDownward ? [top, bottom] : [bottom, top]);
  const { layers, marks, captions = [] } = plot.draw({ x, y, edges: [left, right] });
  const clip = `clip${++clips}`;
  const overlay = svg("g", { "clip-path": `url(#${clip})` });
  const element = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT },
    svg(
      "clipPath",
      { id: clip },
      svg("rect", { x: left - 1, y: top, width: right - left + 2, height: bottom - top }),
    ),
    !plot.isMap &&
      axesElement(
        plot,
        { x, y, area },
        ticksOf(plot.x, xRange, (right - left) / (plot.x.ticks ? 55 : 80)),
        up,
      ),
    svg(
      "g",
      { "clip-path": `url(#${clip})`, class: "data" },
      ...layers.filter((layer) => layer.path).map(layerElement),
    ),
    svg(
      "g",
      { "clip-path": `url(#${clip})`, fill: theme().ink, "text-anchor": "middle" },
      ...captions.map((each) =>
        svg("text", { x: each.x, y: each.y + each.size * 0.35, "font-size": each.size }, each.text),
      ),
    ),
    overlay,
  );
  const visible = marks.filter(
    ({ box }) => box[2] >= left && box[0] <= right && box[3] >= top && box[1] <= bottom,
  );
  return { element, marks: visible, x, y, area, overlay };
}
