import { expect } from "@playwright/test";
import { download, panel, RUN, setting, test, visit } from "./page";

test("a panel's SQL leads to the functions behind it", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  await (await panel(page, "critical_path")).getByRole("link", { name: "SQL" }).click();
  const library = page.getByRole("region", { name: "Library" });
  await library.locator("summary", { hasText: /^critical_phases / }).click();
  await expect(library.locator("details[open] pre")).toContainText(
    "CREATE FUNCTION critical_phases(",
  );
});

test("a panel's SQL runs in the console at one click", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  await (await panel(page, "worker_lifetime")).getByRole("link", { name: "SQL" }).click();
  await expect(page.locator(".cm-content")).toContainText("WHERE worker.run_id = 1");
  await expect(page.locator("#result tbody tr")).toHaveText([/^alpha:1001/, /^beta:1002/]);
});

test("names are completed, and the schema browser inserts them", async ({ page }) => {
  await visit(page, "/sql?q=");
  const editor = page.locator(".cm-content");
  await editor.pressSequentially("select * from attempt_ph");
  await page.getByRole("option", { name: "attempt_phase" }).click();
  await editor.pressSequentially(" order by ");
  await page.locator(".schema summary").getByText("attempt_phase").click();
  await page
    .locator(".schema")
    .getByRole("button", { name: /^start_s/ })
    .click();
  await expect(editor).toHaveText("select * from attempt_phase order by start_s");
});

test("an error is marked where it is", async ({ page }) => {
  await visit(page, "/sql?q=");
  await page.locator(".cm-content").fill("select name,\n  nope from run");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText(/Line 2, column 3: .*"nope"/);
  await expect(page.locator(".cm-content .cm-error")).toHaveText("nope");
});

test("a result becomes a chart, which a link shares", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit(page, "/sql?q=");
  await page.locator(".cm-content").fill("select n, n * n as square from generate_series(1, 3) n");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.locator("#result tbody tr")).toHaveText(["11", "24", "39"]);
  await page.getByLabel("Show as").selectOption("bar");
  await page.getByRole("button", { name: "Copy link" }).click();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).not.toContain("token");
  await expect.poll(() => setting(page, "chart")).toBe("bar");

  const other = await context.newPage();
  await other.goto(link);
  const result = await panel(other, "result");
  await result.locator(".frame").press("ArrowLeft");
  await expect(result.locator(".tip")).toHaveText("N3Square9");
  expect(String(await download(result, "CSV"))).toBe("n,square\n1,1\n2,4\n3,9\n");
});

test("a result that is cut says so", async ({ page }) => {
  await visit(page, `/sql?q=${encodeURIComponent("select generate_series(1, 20000)")}`);
  await expect(page.getByText(/The first 10,000 rows .* cap on rows/)).toBeVisible();
});
