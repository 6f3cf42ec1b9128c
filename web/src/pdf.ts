// Vector PDF from SVG, a bundle of its own.
import { jsPDF } from "jspdf";
import { svg2pdf } from "svg2pdf.js";

declare global {
  interface Window {
    svgToPdf(element: SVGSVGElement, width: number, height: number): Promise<Blob>;
  }
}

window.svgToPdf = async (element, width, height) => {
  const pdf = new jsPDF({
    unit: "pt",
    format: [width, height],
    orientation: width > height ? "landscape" : "portrait",
    compress: true,
  });
  // The fonts that every reader has hold Western letters only, and one other would garble its line.
  element.setAttribute("font-family", "helvetica");
  for (const text of element.querySelectorAll("text")) {
    text.textContent = (text.textContent ?? "")
      .replace("✕", "×")
      .replace("−", "-")
      .replace("▲", "»")
      .replace(/[“”]/g, '"')
      .replace(/[^ -~\u00a0-\u00ff…–]/gu, "?");
  }
  await svg2pdf(element, pdf, { width, height });
  return pdf.output("blob");
};
