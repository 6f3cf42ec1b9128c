import { expect, type Locator } from "@playwright/test";
import { panel, RUN, SAMPLE, test, visit, visitSample } from "./page";

const TIMELINE = "task_execution_details";

/** The colour of each key of a legend, by its name. */
async function coloursOf(own: Locator): Promise<Record<string, string>> {
  const pairs = await own.locator(".legend button:has(path)").evaluateAll((buttons) =>
    buttons.map((button) => {
      const path = button.querySelector("path");
      const fill = path.getAttribute("fill");
      return [button.textContent, fill === "none" ? path.getAttribute("stroke") : fill];
    }),
  );
  return Object.fromEntries(pairs);
}

function inConsole(sql: string, settings = ""): string {
  return `/sql?q=${encodeURIComponent(sql)}${settings}`;
}

test("a series has one look of its own, in every panel and view", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.failures}`);
  const whole = await coloursOf(await panel(page, TIMELINE));
  const bars = Object.entries(whole).filter(([name]) => !/^node|Critical/.test(name));
  expect(Object.keys(whole)).toEqual(
    expect.arrayContaining(["lost: worker lost", "failed: input missing"]),
  );
  expect(new Set(bars.map(([, colour]) => colour)).size).toBe(bars.length);
  const states = await coloursOf(page.locator("#task_concurrency"));
  expect([states.Executing, states.Committing]).toEqual([whole.Executing, whole.Committing]);
  const workers = await coloursOf(page.locator("#worker_executing_tasks"));
  expect(workers).toMatchObject(await coloursOf(page.locator("#worker_outgoing_transfers")));
  const categories = await coloursOf(page.locator("#task_execution_time"));
  expect(categories).toMatchObject(await coloursOf(page.locator("#task_durations")));

  await visitSample(page, `/run/${SAMPLE.failures}?t=10,20&task_execution_time.x=15,30`);
  await page.reload();
  expect(whole).toMatchObject(await coloursOf(await panel(page, TIMELINE)));
  expect(categories).toMatchObject(await coloursOf(page.locator("#task_execution_time")));
});

test("a level holds to the end of the run", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.failures}?t=10,20`);
  for (const name of [
    "file_created_size",
    "worker_storage_consumption",
    "worker_incoming_transfers",
  ]) {
    const own = await panel(page, name);
    const ends = await own
      .locator(".data path")
      .evaluateAll((paths: SVGPathElement[]) =>
        paths.map(
          (path) =>
            (path.getBBox().x + path.getBBox().width) / path.ownerSVGElement.width.baseVal.value,
        ),
      );
    expect(ends.length).toBeGreaterThan(0);
    expect(Math.min(...ends)).toBeGreaterThan(0.95);
  }
});

test("of the routes of a folded graph, only the one that is critical is marked", async ({
  page,
}) => {
  await visit(page, `/run/${RUN.mapreduce}`);
  const own = await panel(page, "task_subgraphs");
  // map, combine, reduce, one of eight files, final: four arrows, each with a line and a head.
  const arrows = await own.locator('.data path[stroke-width="2"]').getAttribute("d");
  expect(arrows.match(/M/g)).toHaveLength(8);
});

test("parents that are unknown are said to be so", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.killed}/task?name=270`);
  const own = await panel(page, "task.parents");
  await expect(own).toContainText("Unknown: the logs do not say");
  await expect(own).not.toContainText("None");
});

test("attempts that never came back count as running on their worker", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.stuck}?t=75,85`);
  const own = await panel(page, "worker_executing_tasks");
  await own.getByRole("button", { name: /^node01/ }).click({ modifiers: ["Shift"] });
  await own.locator(".frame").press("ArrowRight");
  await expect(own.locator(".tip")).toContainText(/^node01:371464/);
});

test("the actor graph marks the bottleneck that the finding names, at any moment", async ({
  page,
}) => {
  await visitSample(page, `/run/${SAMPLE.alignPn}?actor_graph.p.at_s=1`);
  await expect((await panel(page, "actor_graph")).getByText("▲")).toHaveText(["▲ Align"]);
});

test("Flink's bottleneck is marked, and its source is not", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.streamSkew}`);
  for (const name of ["flink_vertices", "busy_shares"]) {
    await expect((await panel(page, name)).locator(".axes").getByText("▲")).toHaveText([
      "▲ enrich",
    ]);
  }
});

test("Scaling asks which study, and offers those that there are", async ({ page }) => {
  await visitSample(page, "/report/scaling");
  const own = await panel(page, "scaling");
  await expect(own).toContainText("Which study?");
  await expect(own.locator(".frame")).toHaveCount(0);
  await page.getByRole("button", { name: "workers* (12 runs)" }).click();
  await expect(page.locator("#scaling-rows tbody tr")).toHaveCount(4);
});

test("the console draws a line over dates, with its series aligned", async ({ page }) => {
  const rows = "values (date '2026-01-01', 'a', 1), ('2026-01-05', 'a', 2), ('2026-01-05', 'b', 3)";
  for (const x of ["column1", "column1::text"]) {
    await visit(
      page,
      inConsole(
        `select ${x} as day, column2 as s, column3 as n from (${rows}) t`,
        "&chart=line&series=s",
      ),
    );
    await page.reload();
    const own = await panel(page, "result");
    await expect(own.locator(".axes")).toContainText(/2026-01-01.*2026-01-05/);
    const [a, b] = await own
      .locator(".data path")
      .evaluateAll((paths: SVGPathElement[]) =>
        paths.map((path) => path.getBBox().x + path.getBBox().width),
      );
    expect(a).toBeCloseTo(b, 1);
  }
});

test("the console shows every digit, and has a median and a round", async ({ page }) => {
  await visit(
    page,
    inConsole(
      "select 1798172300653123457 as time_ns, median(n) as m, round(avg(n::float8) / 7, 3) as r from unnest('{1,2,4,9}'::int[]) n",
    ),
  );
  await expect(page.locator("#result tbody td")).toHaveText(["1798172300653123457", "3", "0.571"]);
  await page.locator(".cm-content").fill("");
  await page.locator(".cm-content").pressSequentially("select medi");
  await expect(page.getByRole("option", { name: /^median/ })).toBeVisible();
});

test("the columns of Spark's stages have distinct names", async ({ page }) => {
  await visitSample(page, `/run/${SAMPLE.sparkSkew}`);
  const names = await (await panel(page, "spark_stages")).locator("th").allTextContents();
  expect(new Set(names).size).toBe(names.length);
  expect(names).toEqual(
    expect.arrayContaining(["Shuffle write size", "Shuffle write time", "Median task time"]),
  );
});

test("every axis has a title, and Trend's has round instants and a named series", async ({
  page,
}) => {
  await visit(page, `/run/${RUN.tiny}`);
  await panel(page, TIMELINE);
  const untitled = await page
    .locator(".panel:has(.axes)")
    .evaluateAll((panels) =>
      panels
        .filter((own) =>
          [...own.querySelectorAll(".axes text")]
            .slice(-2)
            .some((text) => !/^[A-Z]/.test(text.textContent)),
        )
        .map(({ id }) => id),
    );
  expect(untitled).toEqual([]);

  await visitSample(page, "/report/trend?trend.p.runs=workers*");
  const own = await panel(page, "trend");
  await expect(own.locator(".axes")).toContainText(
    /20:49:00.*Started at \(2026-12-25, UTC\)Makespan \(s\)/,
  );
  await expect(own.locator(".legend")).toHaveText("taskvine");
});
