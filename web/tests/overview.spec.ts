import { expect } from "@playwright/test";
import { panel, RUN, SAMPLE, setting, test, visit, visitSample } from "./page";

const TIMELINE = "task_execution_details";

test("the first screen has the verdict, the figures, the findings and the timeline", async ({
  page,
}) => {
  await visit(page, `/run/${RUN.tiny}`);
  await expect(page.locator(".verdict")).toHaveText("tiny failed after 32.0 s.");
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await expect(page.locator(".glance dt:visible")).toContainText(["Makespan", "Tasks", "Failed"]);
  await expect(page.locator("#explain li").first()).toBeInViewport({ ratio: 1 });
  await expect(page.locator(`#${TIMELINE} .frame`)).toBeInViewport({ ratio: 1 });
});

test("a trace opens with its own figures and its activities, and no zeros", async ({ page }) => {
  await visit(page, `/run/${RUN.loop}`);
  await expect(page.locator(".glance dt:visible")).toHaveText([
    "Makespan",
    "Threads",
    "Calls",
    "Functions",
  ]);
  await expect(page.locator("#activity_graph .frame")).toBeInViewport({ ratio: 1 });
});

test("a finding marks its tasks on the timeline, and zooms to them", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.failures}`);
  await (await panel(page, "explain")).getByText("The worker on node01 was lost").click();
  // Tasks 5 to 8 were lost with it and ran again, and four recovery tasks followed.
  await expect(page.getByLabel("Clear the marks")).toHaveText("8 tasks marked ×");
  await expect(page.locator(`#${TIMELINE} .data path[stroke-width="2"]`)).toHaveCount(12);
  const [from, to] = String(setting(page, "t")).split(",").map(Number);
  expect(from).toBeLessThan(0.4);
  expect(to).toBeGreaterThan(7.3);
  expect(to).toBeLessThan(10);
});

test("a finding leads to a panel further down, and Back returns", async ({ page }) => {
  await visit(page, `/run/${RUN.mapreduce}`);
  await (await panel(page, "explain")).getByRole("button", { name: "Show" }).first().click();
  await expect(page.locator("#failures")).toBeInViewport();
  await expect(page.locator("#failures tr.marked td:first-child")).toHaveText(["5", "6", "7", "8"]);
  await page.goBack();
  await expect(page.locator("#explain")).toBeInViewport();
  await expect(page.locator("tr.marked")).toHaveCount(0);
});

test("a finding about a trace leads to the summary that it is from", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.straggler}`);
  await (await panel(page, "explain")).getByText("Operator 2 is the bottleneck").click();
  await expect(page.locator("#critical_participation-operator")).toBeInViewport({ ratio: 0.9 });
});

test("no advice is for a terminal, and a chart's caption is not about rows", async ({ page }) => {
  for (const id of [SAMPLE.alignPn, SAMPLE.straggler, SAMPLE.failures]) {
    await visitSample(page, `/run/${id}`);
    await expect(page).toHaveTitle(/align-pn|straggler|failures/);
    await panel(page, "explain");
    await expect(page.locator("main")).not.toContainText(/ --[a-z]| -p /);
    await expect(
      page.locator(".panel:has(.frame) .description", { hasText: "One row" }),
    ).toHaveCount(0);
  }
  const own = await panel(page, "worker_concurrency");
  await own.getByLabel("Switch between chart and table").click();
  await expect(own.locator(".description")).toContainText("One row each time a worker joins");
});

test("an empty panel folds to one line", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  const own = await panel(page, "unfinished");
  await expect(own).toContainText("None.");
  expect((await own.boundingBox()).height).toBeLessThan(40);
});

test("the tasks that are done do not flatten the other states", async ({ page }) => {
  await visit(page, `/run/${RUN.chain}`);
  const own = await panel(page, "task_concurrency");
  await expect(own.locator(".axes")).not.toContainText("6,000");
  await own.getByRole("button", { name: "Done" }).click();
  await expect(own.locator(".axes")).toContainText("6,000");
});

test("a duration has a histogram and a CDF for each category", async ({ page }) => {
  await visit(page, `/run/${RUN.chain}`);
  const own = await panel(page, "task_durations");
  await own.locator(".frame").press("ArrowLeft");
  await expect(own.locator(".tip")).toHaveText("Duration89 ms to 90 mslink1");
  await own.getByRole("button", { name: "CDF" }).click();
  await own.locator(".frame").press("ArrowRight");
  // All but one of 6,000 ran for 50 ms.
  await expect(own.locator(".tip")).toContainText(/link.*%Up to50 ms/);
  await own.getByLabel("Of", { exact: true }).selectOption("turnaround");
  await panel(page, "task_durations");
  await own.locator(".frame").press("ArrowLeft");
  await expect(own.locator(".tip")).toHaveText("link100%Up to93 ms");
});
