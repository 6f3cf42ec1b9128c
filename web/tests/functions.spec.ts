import { expect } from "@playwright/test";
import { panel, RUN, setting, spot, test, visit } from "./page";

test("the flame graph has a box for each path, which zooms", async ({ page }) => {
  await visit(page, `/run/${RUN.loop}`);
  await expect(await panel(page, "function_profile")).toContainText(/work3454 ms53 ms53%/);
  const own = await panel(page, "call_tree");
  await page.mouse.move(...(await spot(own, 0.3, 0.5)));
  await expect(own.locator(".tip")).toContainText(/workCalls34Inclusive54 ms/);
  await page.mouse.click(...(await spot(own, 0.3, 0.5)));
  await expect.poll(() => setting(page, "call_tree.x")).toBe("0,0.054");
});

test("an anomaly leads to its context", async ({ page }) => {
  await visit(page, `/run/${RUN.loop}`);
  await page.mouse.click(...(await spot(await panel(page, "anomalies"), 0.66, 0.5)));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Call 0#35");
  await expect(await panel(page, "call.around")).toContainText("main");
  const context = await panel(page, "anomaly_context");
  await expect(context).toContainText("97% of 34 calls take at most 1.0 ms");
  await context
    .getByRole("row", { name: /^normal/ })
    .getByRole("link")
    .click();
  await expect(await panel(page, "anomaly_context")).toContainText("tail does not flag it");
});

test("the slider moves the actor graph through time", async ({ page }) => {
  await visit(page, `/run/${RUN.kepler}`);
  const own = await panel(page, "actor_graph");
  await expect(own.locator("svg")).toContainText(/▲ Bob's WörkFirings 2Token duration 5 s/);
  await own.getByRole("slider").fill("2.2");
  await expect(own.locator("svg")).toContainText(/Bob's WörkFirings 0.*Waiting 2Written 2/);
  await expect.poll(() => setting(page, "actor_graph.p.at_s")).toBe("2.2");
  // Its log stops short and nothing follows it, so it has no time of arrival to show.
  await expect(page.locator("#progress")).toHaveCount(0);
});
