import { expect } from "@playwright/test";
import { panel, RUN, spot, test, visit } from "./page";
import { runsilo } from "./setup";

test("the activity timeline is shaded by the paths through each edge", async ({ page }) => {
  await visit(page, `/run/${RUN.relay}?activity_graph.p.window_s=10`);
  const own = await panel(page, "activity_graph");
  const opacities = await own
    .locator(".data path")
    .evaluateAll((paths) => paths.map((path) => path.getAttribute("opacity")));
  expect(new Set(opacities.map((each) => Number(each).toFixed(2)))).toEqual(
    new Set(["1.00", "0.72", "0.15"]),
  );
  await page.mouse.move(...(await spot(own, 0.2, 0.25)));
  await expect(own.locator(".tip")).toContainText(/read.*On paths100%CP0.4/);
  await page.mouse.move(...(await spot(own, 0.45, 0.5)));
  await expect(own.locator(".tip")).toContainText(/batcha to b.*CP0.05/);
});

test("each summary is stacked over windows, whose length they share", async ({ page }) => {
  await visit(page, `/run/${RUN.relay}`);
  const link = await panel(page, "critical_participation-link");
  await expect(page.locator(".stack .frame")).toHaveCount(4);
  await link.getByLabel("Window").fill("10");
  await page.keyboard.press("Enter");
  const own = await panel(page, "critical_participation-worker");
  await own.locator(".frame").press("ArrowRight");
  await expect(own.locator(".tip")).toContainText("KeyaCP0.7Share0.5882From0 sTo10 s");
});

test("an HTML export holds every summary", async ({ page }) => {
  const file = `${process.env.SCRATCH}/relay.html`;
  runsilo("export", "relay", "--to", "html", "-o", file);
  await page.goto(`file://${file}`);
  await expect(page.locator(".stack .frame, .lanes .frame")).toHaveCount(5);
});

test("Spark has its stages and timeline, and Flink says that CP does not apply", async ({
  page,
}) => {
  await visit(page, `/run/${RUN.spark}`);
  await expect((await panel(page, "spark_stages")).locator(".badge")).toHaveText([
    "succeeded",
    "succeeded",
  ]);
  await expect(page.locator("#task_execution_details .legend")).toContainText(
    "cancelled: taskkilled",
  );
  await expect(page.locator(".stack .frame")).toHaveCount(4);
  await visit(page, `/run/${RUN.flink}`);
  await expect(page.locator(".warnings")).toContainText("does not apply");
  await expect(page.locator("#flink_vertices .frame, #busy_shares .frame")).toHaveCount(2);
  await expect(page.locator(".stack, .error")).toHaveCount(0);
});
