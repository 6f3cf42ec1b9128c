// A panel as a picture of its own, with its title, legend and notes.
import type { Key } from "../charts/plot";
import { FONT } from "../charts/render";
import { type Attributes, capitalised, svg } from "../dom";
import { cut, wrapped } from "../format";
import { theme } from "../theme";
import { swatch } from "./legend";

export const PICTURE_WIDTH = 1000;
export const LINE = 16;
/** A generous width of a letter, since the reader's font is not known. */
export const LETTER = 7;
const MARGIN = 16;

export interface Parts {
  title: string;
  subtitle: string;
  body: SVGSVGElement;
  keys: Key[];
  note: string;
  warnings: string[];
}

export function sizeOf(element: SVGSVGElement): [number, number] {
  return [Number(element.getAttribute("width")), Number(element.getAttribute("height"))];
}

/** `top` is that of the first line. */
export function paragraph(
  lines: string[],
  x: number,
  top: number,
  style: Attributes = {},
): SVGTextElement[] {
  return lines.map((line, i) => svg("text", { x, y: top + 12 + LINE * i, ...style }, line));
}

function legendPicture(keys: Key[], width: number, top: number): [SVGGElement[], number] {
  let [x, y] = [0, top + LINE / 2];
  const entries = keys.map((key) => {
    const text = cut(key.name, 60);
    const length = 34 + 6.4 * text.length;
    if (x > 0 && x + length > width) {
      [x, y] = [0, y + LINE + 2];
    }
    x += length;
    return svg(
      "g",
      { transform: `translate(${x - length + 9} ${y})` },
      swatch(key),
      svg("text", { x: 13, y: 4 }, text),
    );
  });
  return [entries, keys.length > 0 ? y + LINE : top];
}

export function picture({ title, subtitle, body, keys, note, warnings }: Parts): SVGSVGElement {
  const { paper, ink, faint } = theme();
  const [width, bodyHeight] = sizeOf(body);
  const linesOf = (text: string): string[] => wrapped(text, Math.floor(width / 6.4));
  const above = linesOf(subtitle);
  const below = [note, ...warnings.map((text) => `${capitalised(text)}.`)]
    .filter(Boolean)
    .flatMap(linesOf);
  const bodyTop = 30 + LINE * above.length;
  const [entries, legendEnd] = legendPicture(keys, width, bodyTop + bodyHeight + 6);
  const size = { width: width + 2 * MARGIN, height: legendEnd + LINE * below.length + 20 };
  return svg(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT, "font-size": 11 },
    svg("rect", { ...size, fill: paper }),
    svg(
      "g",
      { transform: `translate(${MARGIN} 10)`, fill: ink },
      svg("text", { y: 16, "font-size": 15, "font-weight": "bold" }, title),
      ...paragraph(above, 0, 21, { fill: faint }),
      svg("g", { transform: `translate(0 ${bodyTop})` }, ...body.childNodes),
      ...entries,
      ...paragraph(below, 0, legendEnd, { fill: faint }),
    ),
  );
}
