import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { panel, RUN, test, visit } from "./page";
import { BINARY } from "./setup";

function query(header: string): string {
  return `-- ---\n-- params: {run_id: {type: run}, over_s: {type: number, default: 1}}\n-- ${header}\n-- ---\nSELECT count(*) AS n FROM task WHERE run_id = :run_id AND 0 < :over_s`;
}

/** Opens the page of `tiny` on a server of its own, which has these files of a user's. */
async function withFiles(
  page: Page,
  files: Record<string, string>,
  check: () => Promise<void>,
): Promise<void> {
  const folder = mkdtempSync(join(process.env.SCRATCH, "mine-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const server = spawn(BINARY, ["serve", "--port", "0", "--queries", folder]);
  try {
    const [printed] = await once(server.stdout, "data");
    await page.goto(`${String(printed).split("\n")[0]}#/run/${RUN.tiny}`);
    await expect((await panel(page, "worker_concurrency")).locator(".frame")).toBeVisible();
    await check();
  } finally {
    server.kill();
  }
}

test("a query may need any view, and a typo in that is explained", async ({ page }) => {
  const files = {
    "real.sql": query("needs: [attempt_phase]"),
    "typo.sql": query("needs: [atempt]"),
  };
  await withFiles(page, files, async () => {
    await expect(page.locator("#real tbody")).toHaveText("5");
    await expect(page.locator("#typo")).toContainText(/typo\.sql:3: it needs "atempt".*attempt/);
  });
});

test("each mistake in a dashboard is told with its line, and breaks nothing else", async ({
  page,
}) => {
  const files = {
    "count.sql": query("title: Count"),
    "braces.yaml": "panels: [count]\nsystems: {taskvine}\n",
    "typo.yaml": "panels: [count]\nsystems: [taskvin]\n",
    "key.yaml": "panels: [count]\nsystem: [spark]\n",
    "lab.yml":
      "systems: [TaskVine]\npanels:\n  - count over_s = 2\n  - count under_s=2\n  - cuont\n  - count over_s=2\n",
  };
  await withFiles(page, files, async () => {
    await expect(page.locator("#section-braces")).toContainText("braces.yaml:2: expected a list");
    await expect(page.locator("#section-typo")).toContainText(
      /typo\.yaml:2: .*did you mean taskvine/,
    );
    await expect(page.locator("#section-key")).toContainText('key.yaml:2: unknown key "system"');
    await expect(page.locator("#section-lab .panel")).toContainText([
      /lab\.yml:3: .*NAME=VALUE, with no spaces/,
      /lab\.yml:4: count has no parameter "under_s"/,
      /lab\.yml:5: .*"cuont".*count/,
      /Count over 2.*N5/,
    ]);
  });
});

test("a broken finding is named, and the others are still given", async ({ page }) => {
  const files = {
    "findings/column.sql": "SELECT 1 AS cost_s,\n    nope AS message",
    "findings/zero.sql":
      "SELECT 1 / (tasks - 4) AS cost_s, 'x' AS message FROM run_summary WHERE run_id = :run_id",
    "findings/good.sql": "SELECT 1 AS cost_s, 'Mine works.' AS message",
  };
  await withFiles(page, files, async () => {
    const own = page.locator("#explain");
    await expect(own.locator(".warnings li")).toHaveText([
      /column\.sql:2: .*"nope"/,
      /zero\.sql: division by zero/,
    ]);
    await expect(own).toContainText(
      /The worker on beta was lost.*Mine works|Mine works.*The worker on beta/,
    );
  });
});

test("a value that is no date is refused in words", async ({ page }) => {
  const answered = page.waitForResponse(/query\/trend/);
  await visit(page, "/report/trend?trend.p.since=banana");
  expect((await answered).status()).toBe(400);
  await expect(page.getByRole("alert")).toHaveText(
    'Since is a date such as 2026-03-01, or a time such as 7 days, not "banana"',
  );
});

test("a wrong token is told from none", async ({ page }) => {
  const [address] = process.env.ADDRESS.split("?token=");
  await page.goto(address);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.goto(`${address}?token=wrong`);
  await expect(page.getByRole("alert")).toContainText("That token is not this server's");
});

test("a task that does not exist has no ordinary page", async ({ page }) => {
  await visit(page, `/run/${RUN.tiny}/task?name=999`);
  await expect(page.getByRole("alert")).toContainText("no task named “999”");
  await expect(page.locator(".panel")).toHaveCount(0);
});
