// Bundles the page into the folder given. The editor and the PDF writer load on demand.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const web = dirname(fileURLToPath(import.meta.url));
const { metafile } = await build({
  absWorkingDir: web,
  metafile: true,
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

// The bundled libraries' licences go wherever the page does.
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().flatMap((folder) =>
  readdirSync(resolve(web, folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => {
      const text = readFileSync(resolve(web, folder, name), "utf8");
      return `== ${folder.replace(/.*node_modules\//, "")} ==\n\n${text}`;
    }),
);
writeFileSync(resolve(process.argv[2], "page-licences.txt"), notices.join("\n"));
