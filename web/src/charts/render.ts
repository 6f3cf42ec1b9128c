// Draws a plot as SVG, the same for the screen and for export.
import { type ScaleLinear, scaleLinear } from "d3-scale";
import { svg } from "../dom";
import { cut } from "../format";
import { theme } from "../theme";
import type { Range } from "../view";
import type { Layer, Mark, Plot } from "./plot";
import { type Ticks, ticksOf } from "./ticks";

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

/** Beyond this many of a map's units to a pixel, its names cannot be read. */
const COARSEST = 1.3;
const SMALLEST_TYPE = 8;

export function isTooLargeToRead(plot: Plot, width: number): boolean {
  const perPixel = Math.max(plot.x.extent[1] / width, plot.y.extent[1] / heightOf(plot));
  return !!plot.isMap && perPixel > COARSEST;
}

function heightOf(plot: Plot): number {
  return plot.height ?? 260;
}

/** Gives both ranges one scale. Unless it is zoomed, a map is drawn at a size that can be read. */
function mapRanges(plot: Plot, width: number, xZoom?: Range, yZoom?: Range): [Range, Range] {
  const [x, y, height] = [xZoom ?? plot.x.extent, yZoom ?? plot.y.extent, heightOf(plot)];
  const whole = Math.max((x[1] - x[0]) / width, (y[1] - y[0]) / height);
  const perPixel = xZoom ? whole : Math.min(COARSEST, Math.max(0.85, whole));
  const around = ([from, to]: Range, pixels: number, focus = from): Range => {
    const half = (pixels * perPixel) / 2;
    const centre =
      2 * half >= to - from ? (from + to) / 2 : Math.min(to - half, Math.max(from + half, focus));
    return [centre - half, centre + half];
  };
  return [around(x, width, plot.focus?.x), around(y, height, plot.focus?.y)];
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
        text(
          line,
          Math.min(x(tick.at), right + 14 - 3.5 * line.length),
          bottom + 17 + 13 * i,
          "middle",
        ),
      ),
    ),
    ...up.marks.map((tick) => text(cut(tick.text, 30), left - 8, y(tick.at) + 4, "end")),
    text(across.title, (left + right) / 2, bottom + (plot.x.ticks ? 46 : 34), "middle"),
    up.title && text(up.title, 2, 11, "start"),
  );
}

export function render(plot: Plot, width: number, xZoom?: Range, yZoom?: Range): Rendering {
  const height = heightOf(plot);
  const [low, high] = plot.y.extent;
  const spare = plot.y.ticks || plot.isMap ? 0 : (high - low) * 0.04;
  let xRange = xZoom ?? plot.x.extent;
  let yRange: Range = yZoom ?? [low - spare / 2, high + spare];
  if (plot.isMap) {
    [xRange, yRange] = mapRanges(plot, width, xZoom, yZoom);
  }

  const up = ticksOf(plot.y, yRange, (height - 56) / (plot.y.ticks ? 13 : 40));
  const longest = up.marks.reduce(
    (most, tick) => Math.max(most, Math.min(30, tick.text.length)),
    0,
  );
  const area: Rendering["area"] = plot.isMap
    ? [0, 0, width, height]
    : [
        Math.max(46, 14 + 6.6 * longest),
        plot.y.ticks ? 16 : 22,
        width - 14,
        height - (plot.x.ticks ? 52 : 40),
      ];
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
      ...captions
        .filter(({ size }) => size >= SMALLEST_TYPE)
        .map((each) =>
          svg(
            "text",
            { x: each.x, y: each.y + each.size * 0.35, "font-size": each.size },
            each.text,
          ),
        ),
    ),
    overlay,
  );
  const visible = marks.filter(
    ({ box }) => box[2] >= left && box[0] <= right && box[3] >= top && box[1] <= bottom,
  );
  return { element, marks: visible, x, y, area, overlay };
}
