import { expect, type Locator } from "@playwright/test";
import { panel, RUN, SAMPLE, setting, spot, test, visit, visitSample } from "./page";

const TIMELINE = "task_execution_details";

async function topOf(own: Locator): Promise<number> {
  return Math.round((await own.boundingBox())?.y ?? Number.NaN);
}

test("a run is searched by task, file, host and command", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.failures}`);
  const kinds = page.locator('[id="run.search"] tbody td:first-child');
  for (const [text, kind] of [
    ["NODE02", "worker"],
    ["temp-rnd", "file"],
    ["head -c 1048576", "task"],
    ["17", "task"],
  ]) {
    await page.getByLabel("Search this run").fill(text);
    await expect(page.getByRole("heading", { name: `Matches for “${text}”` })).toBeVisible();
    await expect(kinds.first()).toHaveText(kind);
  }
  await page.locator('[id="run.search"] tbody a').first().click();
  await expect(page.locator("h1")).toHaveText("Task 17");
});

test("a task's page shows it in the timeline, and links it with its recovery", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}/task?name=5`);
  const timeline = await panel(page, TIMELINE);
  await expect(timeline.locator('.data path[stroke-width="2"]')).toHaveCount(1);
  await expect(timeline.getByRole("button", { name: "Reset zoom" })).toBeVisible();
  const related = page.locator('[id="task.related"]');
  await expect(related.locator("tbody tr")).toHaveText(["repeats1succeeded"]);
  await related.getByRole("link", { name: "1" }).click();
  await expect(related.locator("tbody tr")).toHaveText(["is repeated by5succeeded"]);
});

test("a sub-workflow's node leads to its run", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.parent}?find=ID02`);
  await page.locator('[id="run.search"] tbody a').first().click();
  await page.locator('[id="task.related"] tbody a').click();
  await expect(page.locator("h1")).toContainText("inner_ID02");
});

test("Back and a reload keep the place and the zoom", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}?t=4,30`);
  const own = await panel(page, "task_execution_time");
  await own.locator(".frame").press("ArrowRight");
  const top = await topOf(own);
  await page.keyboard.press("Enter");
  await expect(page.locator("h1")).toHaveText("Task 1");
  await page.goBack();
  await expect.poll(() => topOf(own)).toBe(top);
  await page.reload();
  await expect(page.locator("#file_sizes .frame")).toBeAttached();
  await expect.poll(() => topOf(own)).toBe(top);
  expect(setting(page, "t")).toBe("4,30");
});

test("a place is held while panels grow and shrink by the same amount", async ({ page }) => {
  const grow = (pixelsBySelector: Record<string, number>): Promise<number> =>
    page.evaluate(async (changes) => {
      for (const [selector, pixels] of Object.entries(changes)) {
        const element = document.querySelector(selector) as HTMLElement;
        element.style.height = `${element.getBoundingClientRect().height + pixels}px`;
      }
      await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
      return document.body.offsetHeight;
    }, pixelsBySelector);
  await visit(page, `/run/${RUN.tiny}`);
  const own = await panel(page, "task_execution_time");
  const top = await topOf(own);
  await page.keyboard.press("Shift");
  await page.reload();
  await expect(page.locator("#file_sizes .frame")).toBeAttached();
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  const height = await grow({ "#file_sizes": 300 });

  expect(await grow({ [`#${TIMELINE}`]: 50, "#file_sizes": -50 })).toBe(height);
  expect(await topOf(own)).toBe(top);
  // A browser does not make up for this change by itself.
  await page.locator("main").evaluate((main) => main.style.setProperty("padding-top", "200px"));
  await expect.poll(() => topOf(own)).toBe(top);
});

test("the console keeps a draft, and Enter makes a new line", async ({ page }) => {
  await visit(page, "/sql?q=");
  const editor = page.locator(".cm-content");
  await editor.pressSequentially("select count(*) as n from run order by n");
  await expect(page.getByRole("option", { name: /^name/ }).first()).toBeVisible();
  await page.waitForTimeout(200); // An offer takes no key until it has been up for a moment.
  await page.keyboard.press("Enter");
  await expect(page.locator(".cm-line")).toHaveText([
    "select count(*) as n from run order by n",
    "",
  ]);
  await page.getByRole("link", { name: "Runs" }).click();
  await page.goBack();
  await expect(editor).toContainText("order by n");
  await page.reload();
  await expect(editor).toContainText("order by n");
});

test("a double click on a bar resets the zoom, and opens no task", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}?t=24,28`);
  await page.mouse.dblclick(...(await spot(await panel(page, TIMELINE), 2.5 / 4, 0.2)));
  await expect.poll(() => setting(page, "t")).toBeNull();
  await page.waitForTimeout(600);
  await expect(page.locator("h1")).toContainText("tiny");
});

test("the graph opens on the critical path's subgraph, and can show that path alone", async ({
  page,
}) => {
  // The task that ended last in `failures` is not in its largest subgraph.
  await visitSample(page, `/run/${SAMPLE.failures}`);
  const own = await panel(page, "task_subgraphs");
  await expect(own.getByLabel("Subgraph", { exact: true }).locator(":checked")).toContainText(
    "on the critical path",
  );
  await expect(own.getByLabel("Subgraph", { exact: true })).not.toHaveValue("1");

  await visit(page, `/run/${RUN.mapreduce}`);
  await (await panel(page, "task_subgraphs"))
    .getByRole("button", { name: "Critical path only" })
    .click();
  await expect(own.locator("svg text", { hasText: /^\d+ / })).toHaveText([
    /map$/,
    /combine$/,
    /reduce$/,
    /final$/,
  ]);
});

test("no label of a large graph is too small to read", async ({ page }) => {
  await visit(page, `/run/${RUN.mapreduce}?task_subgraphs.open=map`);
  const own = await panel(page, "task_subgraphs");
  const sizes = (): Promise<number[]> =>
    own
      .locator(".frame text")
      .evaluateAll((all) => all.map((text) => Number(text.getAttribute("font-size"))));
  expect((await sizes()).length).toBeGreaterThan(60);
  expect(Math.min(...(await sizes()))).toBeGreaterThanOrEqual(8);
  await own.getByRole("button", { name: "Whole graph" }).click();
  await expect.poll(sizes).toEqual([]);
});

test("the list of runs takes selectors, and shows and clears its picks", async ({ page }) => {
  const names = page.locator("td.name");
  await visit(page, `/?pick=${RUN.dag}`);
  for (const [selector, name] of [
    ["map*", "mapreduce"],
    ["tag:size=4", "tiny"],
    [`id:${RUN.chain}`, "chain"],
  ]) {
    await page.getByLabel("Search").fill(selector);
    await expect(names).toHaveText([name]);
  }
  await page.getByLabel("Pick chain", { exact: true }).check();
  const picks = page.getByRole("group", { name: "Picked runs" });
  await expect(picks.locator(".chip")).toHaveText(["dag ×", "chain ×"]);
  await picks.getByRole("button", { name: "Clear" }).click();
  await expect(page.getByLabel("Pick chain", { exact: true })).not.toBeChecked();
  await page.getByLabel("Search").fill("nothing*");
  await expect(page.getByText("No run matches.")).toBeVisible();
});
