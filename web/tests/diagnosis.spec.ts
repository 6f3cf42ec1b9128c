import { expect } from "@playwright/test";
import { panel, RUN, spot, test, visit, visitSample } from "./page";
import { MARKUP } from "./setup";

test("a run's page says where the makespan went", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  await expect(await panel(page, "makespan_breakdown")).toContainText(/7 slost to a failed/);
  await expect(page.locator("#explain li").first()).toContainText(/ sThe worker on beta was lost/);
});

test("what_if answers on the run's page", async ({ page }) => {
  await visit(page, `/run/${RUN.mapreduce}`);
  const own = await panel(page, "what_if");
  await own.getByLabel("Without").fill("gremlins");
  await own.getByLabel("Without").press("Enter");
  await expect(own).toContainText('cannot remove the cause "gremlins"');
  await own.getByLabel("Without").fill("lost_work");
  await own.getByLabel("Without").press("Enter");
  // The versions of this run that lost no copy took 10.3 and 11.4 s, on workers that came sooner.
  await expect(own).toContainText(/Estimate1[0-3]\.\d+ s/);
});

test("the critical path is drawn, and marked on the timeline and the graph", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  const own = await panel(page, "critical_path");
  // The eighth of nine rows, at 20 of 32 s.
  await page.mouse.move(...(await spot(own, 20 / 32, 7.5 / 9)));
  await expect(own.locator(".tip")).toContainText(/Task5PhaserecoveryStart18 sDuration5 s/);
  const outline = (await panel(page, "task_execution_details")).locator(
    '.data path[stroke-width="1.6"]',
  );
  expect((await outline.getAttribute("d"))?.match(/z/g)).toHaveLength(5);
  const graph = await panel(page, "task_subgraphs");
  await expect(graph.locator('.data path[stroke-width="2.5"]')).toHaveCount(2);
});

test("two runs that are picked are compared", async ({ page }) => {
  await visit(page, `/?pick=${RUN.tiny},${RUN.renamed}`);
  await page.getByRole("link", { name: "Compare the two" }).click();
  await expect(await panel(page, "compare")).toContainText(`Category ${MARKUP} is new`);
  await page.getByLabel("B", { exact: true }).fill("mapreduce");
  await page.getByRole("button", { name: "Compare" }).click();
  await expect(await panel(page, "compare_summary")).toContainText(/A32 sB17.386 s/);
  await expect(await panel(page, "critical_path")).toContainText("mapreduce · executing");
});

test("reports across runs have pages, which say what is left out", async ({ page }) => {
  await visit(page, "/report/trend?trend.p.runs=tag:size=297");
  await expect(await panel(page, "trend-rows")).toContainText(/mapreduce.*17.39/);
  await visit(page, "/report/scaling?scaling.p.runs=*");
  const own = await panel(page, "scaling");
  await expect(own.getByLabel("Warnings")).toContainText(/failed or did not finish are left out/);
  await expect(own.locator(".legend")).toContainText("Ideal");
  await page.getByRole("link", { name: "Hosts" }).click();
  await expect(await panel(page, "hosts")).toContainText("beta");
});

test("the page of requests has the line to paste in sight, and every attempt", async ({ page }) => {
  await visitSample(page, "/");
  await page.getByRole("link", { name: "Requests" }).click();
  const sizes = await panel(page, "right_size");
  await sizes.getByLabel("Runs").fill("sized");
  await sizes.getByLabel("Runs").press("Enter");
  await expect(sizes.locator("tbody tr")).toHaveCount(2);
  await expect(sizes.getByText("memory = 1792.MB; cpus = 2")).toBeInViewport({ ratio: 0.99 });
  await expect((await panel(page, "request_and_use")).locator(".legend")).toHaveText("ALIGNSUM");
});
