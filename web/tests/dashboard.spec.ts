import { writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { panel, RUN, setting, spot, test, visit } from "./page";

const TIMELINE = "task_execution_details";

test("a TaskVine run has its figures and all 21 modules, in their groups", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  await expect(await panel(page, "run.headline")).toContainText(/Makespan32 s.*Tasks4.*Workers2/);
  for (const [group, charts] of Object.entries({ task: 11, worker: 9, file: 5 })) {
    await expect(page.locator(`#section-${group} .frame .data`)).toHaveCount(charts);
  }
  await expect(page.locator("#section-dagman, .error")).toHaveCount(0);
  await expect(page.locator(`#${TIMELINE} .legend button`)).toContainText([
    "Worker's lifetime",
    "Committing",
    "Executing",
    "Retrieval",
    "Recovery task",
    "failed: forsaken",
    "lost: worker lost",
  ]);
});

test("a DAGMan run has the panels that its data can fill", async ({ page }) => {
  await visit(page, `/run/${RUN.dag}`);
  const breakdown = await panel(page, "pegasus_breakdown");
  for (const name of ["dagman_delay", "pegasus_breakdown", "resource_usage"]) {
    await expect(page.locator(`#${name} .frame`)).toBeVisible();
  }
  await expect(page.locator("#failures")).toContainText("align");
  await expect(page.locator("#file_sizes, .error")).toHaveCount(0);
  await expect(page.locator("#section-worker")).toContainText("The logs lack the data for");
  await expect(breakdown.locator(".legend button")).toHaveText(["failed", "successful"]);
  await breakdown.getByLabel("By result").selectOption("false");
  await expect(breakdown.locator(".legend button")).toHaveCount(1);
});

test("a drag zooms every time panel, and Back undoes it", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  const own = await panel(page, TIMELINE);
  await page.mouse.move(...(await spot(own, 0.25, 0.5)));
  await page.mouse.down();
  await page.mouse.move(...(await spot(own, 0.5, 0.5)), { steps: 3 });
  await page.mouse.up();
  await expect
    .poll(() => setting(page, "t")?.split(",").map(Number))
    .toEqual([expect.closeTo(8, 0), expect.closeTo(16, 0)]);
  const axes = page.locator("#worker_concurrency .axes text");
  await expect(axes).toContainText(["10", "12", "14"]);
  await expect(axes.getByText("30")).toHaveCount(0);
  await page.goBack();
  await expect(axes.getByText("30")).toHaveCount(1);
});

test("Ctrl+wheel zooms and fetches finer data, and the wheel alone does not", async ({ page }) => {
  await visit(page, `/run/${RUN.chain}`);
  const own = await panel(page, TIMELINE);
  await expect(own.locator(".note")).toContainText("stand for 6,000 attempts");
  await page.mouse.move(...(await spot(own, 0.5, 0.5)));
  await page.mouse.wheel(0, 1);
  await expect.poll(() => setting(page, "t")).toBeNull();
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect(own.locator(".note")).toBeEmpty();
  await own.getByRole("button", { name: "Reset zoom" }).click();
  await expect(own.locator(".note")).toContainText("stand for");
});

test("the one slow task of thousands is there to hover, and load problems are shown", async ({
  page,
}) => {
  await visit(page, `/run/${RUN.chain}`);
  const own = await panel(page, "task_execution_time");
  await page.mouse.move(...(await spot(own, 0.661, 0.04)));
  await expect(own.locator(".tip")).toContainText(/Task4000.*Execution90 ms/);
  await expect(own.locator(".data")).toHaveCSS("opacity", "0.3");
  await expect(own.locator(".legend")).toContainText("failed or lost");
  await expect(page.locator('[id="run.problems"]')).toContainText(/transactions24004/);
});

test("the legend hides a series or a worker, and a reload keeps that", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  const storage = await panel(page, "worker_storage_consumption");
  await storage.getByRole("button", { name: "alpha:1001" }).click();
  await page.locator(`#${TIMELINE}`).getByRole("button", { name: "beta:1002" }).click();
  const states = page.locator("#task_concurrency");
  await states.getByRole("button", { name: "Waiting" }).click({ modifiers: ["Shift"] });
  await page.reload();
  await expect(storage.locator(".data path")).toHaveCount(1);
  await expect(states.locator(".data path")).toHaveCount(1);
  await expect(page.locator(`#${TIMELINE} .axes`)).toContainText("alpha");
  await expect(page.locator(`#${TIMELINE} .axes`)).not.toContainText("beta");
  await states.getByRole("button", { name: "Show all" }).click();
  await expect(states.locator(".data path")).toHaveCount(6);
});

test("ranges are typed in the axes' units, and a backward one is refused", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  const own = await panel(page, "worker_storage_consumption");
  await own.getByText("Range").click();
  for (const [label, value] of Object.entries({ "X from": 5, "X to": 4, "Y from": 1, "Y to": 2 })) {
    await own.getByLabel(label).fill(String(value));
  }
  await page.keyboard.press("Enter");
  await expect.poll(() => setting(page, "t")).toBeNull();
  await own.getByLabel("X to").fill("20");
  await page.keyboard.press("Enter");
  await expect.poll(() => setting(page, "t")).toBe("5,20");
  await expect.poll(() => setting(page, "worker_storage_consumption.y")).toBe("1024,2048");
});

test("a click on a mark leads to its task, and on to a file and a worker", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  await page.mouse.click(...(await spot(await panel(page, TIMELINE), 26.5 / 32, 0.2)));
  await expect(page.locator("h1")).toHaveText("Task 2");
  await expect(page.locator('[id="task.attempts"] .badge')).toHaveText([
    "failed",
    "lost",
    "succeeded",
  ]);
  await expect(page.locator('[id="task.parents"] a[href*=task]').last()).toHaveText("1");
  await expect(page.locator('[id="task.events"]')).toContainText("vine-logs/transactions3");
  await page.locator('[id="task.files"]').getByRole("link", { name: "temp-rnd-a" }).click();
  await expect(page.locator('[id="file.replicas"] tbody tr')).toHaveCount(3);
  await page.locator('[id="file.replicas"]').getByRole("link", { name: "beta:1002" }).click();
  await expect(page.locator('[id="worker.facts"]')).toContainText("lost");
  await expect(page.locator('[id="worker.attempts"] tbody tr')).toHaveCount(2);
});

test("a large graph is folded by category, and opens", async ({ page }) => {
  await visit(page, `/run/${RUN.mapreduce}`);
  const own = await panel(page, "task_subgraphs");
  const fold = await own.getByText("+ reduce ×").boundingBox();
  await page.mouse.click(fold.x + fold.width / 2, fold.y + fold.height / 2);
  await expect(own.getByText(/^\d+ reduce$/).first()).toBeVisible();
  await own.getByRole("button", { name: "Fold reduce" }).click();
  await expect(own.getByText("+ reduce ×")).toBeVisible();
});

test("the keyboard steps through marks, zooms and opens", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}`);
  const own = await panel(page, TIMELINE);
  await own.locator(".frame").press("+");
  await expect.poll(() => setting(page, "t")).toBe("6.4,25.6");
  await page.keyboard.press("0");
  await panel(page, TIMELINE);
  await page.keyboard.press("ArrowRight");
  await expect(own.locator(".tip")).toContainText(/Task1, try 1.*Committing2 sExecuting2 s/);
  await page.keyboard.press("Enter");
  await expect(page.locator("h1")).toHaveText("Task 1");
});

test("a chart's rows are a table that sorts and pages", async ({ page }) => {
  await visit(page, `/run/${RUN.chain}?task_execution_time.view=table`);
  const own = await panel(page, "task_execution_time");
  await own.getByRole("button", { name: "Execution" }).click();
  await own.getByRole("button", { name: "Execution ▲" }).click();
  await expect(own.locator("tbody a").first()).toHaveText("4000");
  await own.getByRole("button", { name: "Next" }).click();
  await expect(own.locator(".pager")).toContainText("101 to 200 of 6,000 rows");
});

test("it follows the system into the dark, and can be switched", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await visit(page, `/run/${RUN.tiny}`);
  const line = (await panel(page, "worker_concurrency")).locator(".data path");
  await expect(line).toHaveAttribute("stroke", "#3d9be0");
  await page.getByLabel("Switch between light and dark").click();
  await expect(line).toHaveAttribute("stroke", "#0072b2");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThan(1281);
});

test("a panel that hangs or fails says so, and holds up no other", async ({ page }) => {
  await page.route(/query\/(run.headline|failures|unfinished)/, () => {});
  await page.route("**/query/file_sizes?*", (route) => route.abort(), { times: 1 });
  await visit(page, `/run/${RUN.tiny}`);
  const own = page.locator("#file_sizes");
  await expect(own).toContainText("The server cannot be reached.");
  await expect(page.locator('[id="run.headline"]')).toContainText("Loading…");
  await own.getByRole("button", { name: "Try again" }).click();
  await expect(own.locator(".frame")).toBeVisible();
  await visit(page, "/run/99");
  await expect(page.getByRole("alert")).toContainText("id:99");
});

test("a user's query and dashboard appear with no rebuild", async ({ page }) => {
  const folder = process.env.RUNSILO_QUERIES;
  writeFileSync(`${folder}/lab.yaml`, "title: Our lab\npanels: [tries]\n");
  writeFileSync(
    `${folder}/tries.sql`,
    `-- ---
-- title: Tries
-- params: {run_id: {type: run}}
-- chart: {type: histogram, x: tries}
-- ---
SELECT tries FROM task WHERE run_id = :run_id;`,
  );
  await visit(page, `/run/${RUN.tiny}`);
  await (await panel(page, "tries")).locator(".frame").press("ArrowRight");
  await expect(page.locator("#section-lab")).toContainText(/Our lab.*Tries1 to 1.05Count4/);
});
