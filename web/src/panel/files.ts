// Turns a picture into a file, and hands a file to the reader.
import { loadScript } from "../api";
import { h } from "../dom";
import { sizeOf } from "./picture";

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
