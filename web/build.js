// Bundles the page into the folder given. The editor and the PDF writer load on demand.
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

await build({
  absWorkingDir: dirname(fileURLToPath(import.meta.url)),
  entryPoints: ["src/app.ts", "src/editor.ts", "src/pdf.ts", "src/index.html"],
  outdir: resolve(process.argv[2]),
  loader: { ".html": "copy" },
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  // jsPDF wants these only to draw HTML, which the page never asks of it.
  external: ["html2canvas", "dompurify", "canvg", "core-js"],
  logLevel: "warning",
});
