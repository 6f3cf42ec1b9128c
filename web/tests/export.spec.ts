import { execFileSync, spawnSync } from "node:child_process";
import { expect, type Page } from "@playwright/test";
import { download, panel, RUN, test, visit, visitSample } from "./page";
import { BINARY, HAS_SAMPLES, MARKUP, runsilo } from "./setup";

const TIMELINE = "task_execution_details";

/** The picture's width, and the share of it that has the colour of executing. */
function measure(page: Page, picture: Buffer): Promise<[number, number]> {
  return page.evaluate(async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const { data } = canvas.getImageData(0, 0, image.width, image.height);
    const blue = data.filter((red, i) => i % 4 === 0 && red < 20 && data[i + 2] > 160);
    return [image.width, (4 * blue.length) / data.length];
  }, picture.toString("base64"));
}

test("a chart is saved in each format", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  const own = await panel(page, TIMELINE);
  expect(String(await download(own, "SVG"))).toMatch(/^<svg.*What ran where.*beta:1002.*Retrieval/);

  const pdf = await download(own, "PDF");
  const read = (tool: string, ...words: string[]): string =>
    execFileSync(tool, words, { input: pdf, encoding: "utf8" });
  expect(read("pdftotext", "-", "-")).toMatch(/What ran where.*beta:1002.*Retrieval/s);
  expect(read("pdfimages", "-list", "-")).not.toMatch(/ image /);

  for (const [kind, magic] of Object.entries({ PNG: "89504e47", JPG: "ffd8ff" })) {
    const picture = await download(own, kind);
    const [width, blue] = await measure(page, picture);
    expect(picture.toString("hex", 0, 4)).toContain(magic);
    expect(width).toBe(2064);
    expect(blue).toBeGreaterThan(0.005);
  }
  expect(String(await download(own, "CSV"))).toBe(
    runsilo("report", TIMELINE, "--run", "tiny", "--format", "csv"),
  );
});

test("a table and a graph are saved too, and a CSV has every row", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  expect(String(await download(await panel(page, "failures"), "SVG"))).toContain("FORSAKEN");
  expect(String(await download(await panel(page, "task_subgraphs"), "SVG"))).toContain("out.dat");
  await visit(page, `/run/${RUN.chain}`);
  await expect(page.locator("h1")).toContainText("chain");
  const rows = String(await download(await panel(page, "task_execution_time"), "CSV"));
  expect(rows.trim().split("\n")).toHaveLength(6001);
});

async function expectMarkupAsText(page: Page): Promise<void> {
  const timeline = await panel(page, TIMELINE);
  await expect(page.locator("h1")).toContainText(MARKUP);
  await expect(page.locator("#task_subgraphs svg text").getByText(MARKUP)).toBeVisible();
  await timeline.locator(".frame").press("ArrowRight");
  await expect(timeline.locator(".tip")).toContainText(MARKUP);
  for (const own of [timeline, await panel(page, "task_subgraphs")]) {
    const svg = String(await download(own, "SVG"));
    expect(svg).toContain("&lt;img src=x");
    expect(svg).not.toContain("<img");
  }
  await expect(page.locator("img")).toHaveCount(0);
}

test("a name that is markup stays text on the page and in its SVG", async ({ page }) => {
  await visit(page, `/run/${RUN.renamed}`);
  await expectMarkupAsText(page);
  await visit(page, `/run/${RUN.renamed}/task?name=${encodeURIComponent(MARKUP)}`);
  await expect(page.locator('[id="task.attempts"] tbody tr')).toHaveCount(1);
  await expect(page.locator("h1")).toHaveText(`Task ${MARKUP}`);
});

test("an HTML export works with no server, and keeps markup as text", async ({ page }) => {
  const file = `${process.env.SCRATCH}/run.html`;
  runsilo("export", `id:${RUN.renamed}`, "--to", "html", "-o", file);
  await page.context().setOffline(true);
  await page.goto(`file://${file}`);
  await expectMarkupAsText(page);
  await expect(page.locator("#section-worker .frame")).toHaveCount(9);
  await expect(page.locator(".error, a[href*=sql]")).toHaveCount(0);

  const own = await panel(page, "worker_concurrency");
  await own.locator(".frame").press("+");
  await expect(own.getByRole("button", { name: "Reset zoom" })).toBeVisible();
  expect(String(await download(own, "CSV"))).toContain("18,1,2\n");
  expect(String(await download(own, "PDF"))).toMatch(/^%PDF/);
});

/** All the text of a saved SVG, with its lines joined. */
function wordsOf(picture: Buffer): string {
  return String(picture).replace(/(<[^>]*>)+/g, " ");
}

test("bars are saved as bars and sentences whole, on white and with no hints", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await visit(page, `/run/${RUN.mapreduce}`);
  const bars = String(await download(await panel(page, "makespan_breakdown"), "SVG"));
  expect(bars).toMatch(/<rect [^>]*fill="#ffffff"/);
  expect(bars.match(/<path [^>]*fill="#0072b2"/g)).toHaveLength(
    await page.locator("#makespan_breakdown li").count(),
  );
  const findings = await panel(page, "explain");
  const sentence = await findings.locator("li p").first().textContent();
  expect(sentence.length).toBeGreaterThan(150);
  expect(wordsOf(await download(findings, "SVG"))).toContain(sentence);
  const graph = await panel(page, "task_subgraphs");
  await expect(graph).toContainText("Click a +");
  expect(wordsOf(await download(graph, "SVG"))).not.toMatch(/click|zoom/i);
});

test("a picture of groups is titled as groups", async ({ page }) => {
  await visitSample(page, "/compare?a=workers1-*&b=workers8-*");
  const words = wordsOf(await download(await panel(page, "compare_makespan"), "SVG"));
  expect(words).toMatch(/A: [^.]*workers1-repeat1[^.]*workers1-repeat3.*B: /);
});

test("a CSV has the rows in view or all, and one that is capped says so", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}?t=10,20`);
  const own = await panel(page, "worker_concurrency");
  expect(String(await download(own, "CSV of the rows in view"))).toBe(
    "time_s,workers,cores\n18,1,2\n",
  );
  await visit(page, `/sql?q=${encodeURIComponent("select generate_series(1, 20000)")}`);
  const saving = page.waitForEvent("download");
  await download(await panel(page, "result"), "CSV of only the first 10,000 rows");
  expect((await saving).suggestedFilename()).toContain("first-10000-rows");
});

/** Opens an export, which must have been written with nothing to warn of. */
async function openExport(page: Page, run: string, home = process.env.RUNSILO_HOME): Promise<void> {
  const file = `${process.env.SCRATCH}/${run}-export.html`;
  const { stderr, status } = spawnSync(BINARY, ["export", run, "--to", "html", "-o", file], {
    env: { ...process.env, RUNSILO_HOME: home },
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([0, ""]);
  await page.goto(`file://${file}`);
}

test("an HTML export keeps an anomaly's context and the slider", async ({ page }) => {
  await openExport(page, "loop");
  await (await panel(page, "anomalies")).locator(".frame").press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect(await panel(page, "anomaly_context")).toContainText("97% of 34 calls");
  await expect(page.locator('[id="call.around"] .frame')).toContainText("main");

  await openExport(page, "actors");
  const own = await panel(page, "actor_graph");
  await expect(own.locator("svg")).toContainText("Bob's WörkFirings 2");
  await own.getByRole("slider").press("Home");
  await expect(own.locator("svg")).toContainText("Bob's WörkFirings 0");
});

test("an HTML export keeps the sub-workflows", async ({ page }) => {
  test.skip(!HAS_SAMPLES, "the public samples are not there");
  await openExport(page, "p5-subworkflow", `${process.env.SCRATCH}/samples`);
  await page.getByRole("link", { name: /^Sub-workflow/ }).click();
  await expect(page.locator(".verdict")).toContainText("inner_ID02.000 took 72.0 s.");
  await expect((await panel(page, TIMELINE)).locator(".frame")).toBeVisible();
  await expect(page.locator(".error")).toHaveCount(0);
});
