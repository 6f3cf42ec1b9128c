import { expect } from "@playwright/test";
import { panel, test, visit } from "./page";

test("runs are searched, filtered and sorted, and the URL keeps that", async ({ page }) => {
  const names = page.locator("td.name");
  await visit(page, "/");
  await expect(names).toHaveCount(10);
  expect(page.url()).not.toContain("token");
  await page.getByLabel("Search").fill("MAP");
  await expect(names).toHaveText(["mapreduce"]);
  await page.getByLabel("Search").fill("");
  await page.getByLabel("System", { exact: true }).selectOption("pegasus");
  await expect(names).toHaveText(["dag"]);
  await page.getByLabel("System", { exact: true }).selectOption("");
  await page.getByLabel("Tag", { exact: true }).selectOption("size=4");
  await expect(names).toHaveText(["tiny"]);
  await page.getByRole("button", { name: "size=4 ×" }).click();
  await page.getByLabel("To", { exact: true }).fill("2023-11-14");
  await page.getByRole("button", { name: "Tasks" }).click();
  await page.getByRole("button", { name: "Tasks" }).click();
  await page.reload();
  await expect(names).toHaveText(["chain", "dag", "tiny", /img/, "app-1", "job", "relay"]);
  await page.getByLabel("From").fill("2023-11-15");
  await expect(page.getByText("No run matches.")).toBeVisible();
});

test("picked runs are overlaid in each chart", async ({ page }) => {
  await visit(page, "/");
  await page.getByLabel("Pick tiny").check();
  await page.getByLabel("Pick dag").check();
  await page.getByRole("link", { name: "Overlay 2 runs" }).click();
  const workers = await panel(page, "worker_concurrency");
  await expect(workers.locator(".legend button")).toHaveText(["tiny", "dag"]);
  await expect(workers.locator(".data path")).toHaveCount(2);
  await expect(page.locator("#summary tbody tr")).toHaveText([/^tiny4/, /^dag6/]);
});

test("thousands of runs come a page at a time", async ({ page }) => {
  await page.route("**/api/runs?", async (route) => {
    const [first] = await (await route.fetch({ headers: { authorization: bearer() } })).json();
    const json = Array.from({ length: 5000 }, (_, id) => ({ ...first, id, name: `sweep${id}` }));
    await route.fulfill({ json });
  });
  await visit(page, "/?sort=name");
  await page.getByRole("button", { name: "Next" }).click();
  await expect(page.locator(".pager")).toContainText("101 to 200 of 5,000 runs");
  await expect(page.locator("td.name").first()).toHaveText("sweep100");
  await page.getByLabel("Search").fill("sweep4999");
  await expect(page.locator("td.name")).toHaveText(["sweep4999"]);
});

test("an empty warehouse says what to do", async ({ page }) => {
  await page.route("**/api/runs?", (route) => route.fulfill({ json: [] }));
  await visit(page, "/");
  await expect(page.getByText("runsilo load PATH")).toBeVisible();
});

test("without the token, the page asks for it", async ({ page }) => {
  const [address, token] = process.env.ADDRESS.split("?token=");
  await page.goto(address);
  await page.getByRole("textbox").fill(token);
  await page.keyboard.press("Enter");
  await expect(page.locator("td.name")).toHaveCount(10);
});

function bearer(): string {
  return `Bearer ${process.env.ADDRESS.split("=")[1]}`;
}
