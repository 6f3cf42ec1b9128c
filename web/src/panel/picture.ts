// A panel as a file of its own, with its title, legend and note.
import { loadScript, type Reply } from "../api";
import type { Key } from "../charts/plot";
import { FONT } from "../charts/render";
import type { TableData } from "../charts/table";
import { h, svg } from "../dom";
import { cut, format, label, unitOf } from "../format";
import { theme } from "../theme";
import { swatch } from "./legend";

export const PICTURE_WIDTH = 1000;
const MARGIN = 16;

function sizeOf(element: SVGSVGElement): [number, number] {
  return [Number(element.getAttribute("width")), Number(element.getAttribute("height"))];
}

export function tablePicture(reply: Reply<TableData>): SVGSVGElement {
  const lines = [
    ["Run", ...reply.columns.map((column) => label(column.name))],
    ...reply.parts.flatMap((part) =>
      part.data.rows.map((row) => [
        part.run ?? "",
        ...reply.columns.map((column, i) => format(row[i], unitOf(column))),
      ]),
    ),
  ].map((line) =>
    line.slice(reply.parts.length > 1 ? 0 : 1).map((text) => cut(text.replace(/\s+/g, " "), 60)),
  );
  const starts = [0];
  for (const i of (lines[0] ?? []).keys()) {
    starts.push((starts[i] ?? 0) + 18 + 7 * Math.max(...lines.map((line) => line[i]?.length ?? 0)));
  }
  const texts = lines.flatMap((line, row) =>
    line.map((text, i) =>
      svg(
        "text",
        { x: starts[i], y: 14 + 18 * row, "font-weight": row ? undefined : "bold" },
        text,
      ),
    ),
  );
  return svg(
    "svg",
    { width: Math.max(500, ...starts), height: 18 * lines.length + 6 },
    svg("g", { fill: theme().ink, "font-size": 12 }, ...texts),
  );
}

export function picture(
  title: string,
  subtitle: string,
  body: SVGSVGElement,
  keys: Key[],
  note: string,
): SVGSVGElement {
  const { paper, ink, faint } = theme();
  const [width, bodyHeight] = sizeOf(body);
  let [x, y] = [0, bodyHeight + 62];
  const entries = keys.map((key) => {
    const text = cut(key.name, 60);
    if (x > 0 && x + 34 + 6.4 * text.length > width) {
      [x, y] = [0, y + 18];
    }
    const entry = svg(
      "g",
      { transform: `translate(${x + 9} ${y})` },
      swatch(key),
      svg("text", { x: 13, y: 4, fill: ink }, text),
    );
    x += 34 + 6.4 * text.length;
    return entry;
  });
  const size = { width: width + 2 * MARGIN, height: y + (note ? 50 : 28) };
  return svg(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT, "font-size": 11 },
    svg("rect", { ...size, fill: paper }),
    svg(
      "g",
      { transform: `translate(${MARGIN} 10)` },
      svg("text", { y: 16, "font-size": 15, "font-weight": "bold", fill: ink }, title),
      svg("text", { y: 33, fill: faint }, subtitle),
      svg("g", { transform: "translate(0 46)" }, ...body.childNodes),
      ...entries,
      note && svg("text", { y: y + 24, fill: faint }, note),
    ),
  );
}

function svgBlob(element: SVGSVGElement): Blob {
  // XML allows no control character, and a log can hold any.
  const text = new XMLSerializer()
    .serializeToString(element)
    .replace(/[^\P{Cc}\t\n\r]/gu, "\uFFFD");
  return new Blob([text], { type: "image/svg+xml" });
}

async function raster(element: SVGSVGElement, type: string): Promise<Blob> {
  const [width, height] = sizeOf(element);
  const image = h("img", { src: URL.createObjectURL(svgBlob(element)) });
  const canvas = h("canvas", { width: 2 * width, height: 2 * height });
  await image.decode();
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve, reject) =>
    canvas.toBlob(
      (blob) => (blob ? resolve(blob) : reject(new Error("The picture is too large."))),
      type,
      0.95,
    ),
  );
}

export async function encode(element: SVGSVGElement, kind: string): Promise<Blob> {
  if (kind === "pdf") {
    await loadScript("pdf.js");
    return window.svgToPdf(element, ...sizeOf(element));
  }
  return kind === "svg"
    ? svgBlob(element)
    : raster(element, kind === "png" ? "image/png" : "image/jpeg");
}

export function save(blob: Blob, stem: string, extension: string): void {
  const link = h("a", {
    href: URL.createObjectURL(blob),
    download: `${stem.replace(/[^\w-]+/g, "_")}.${extension}`,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
