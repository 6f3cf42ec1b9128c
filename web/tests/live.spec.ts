import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { panel, test } from "./page";
import { BINARY } from "./setup";

test("an open dashboard keeps up with a followed run, to its end", async ({ page }) => {
  const folder = join(process.env.SCRATCH ?? "", "growing");
  const add = (second: number, ...records: string[]): void =>
    appendFileSync(
      join(folder, "transactions"),
      records.map((record) => `${(1_800_000_000 + second) * 1e6} 7 ${record}\n`).join(""),
    );
  const ready = (task: number): string => `TASK ${task} READY link FIRST_RESOURCES 1 {}`;
  mkdirSync(folder);
  add(0, "MANAGER 7 START 0", ready(1));

  // Other tests count the runs, so this one has a warehouse to itself.
  const own = { env: { ...process.env, RUNSILO_HOME: `${folder}-home` } };
  execFileSync(BINARY, ["db", "start"], { ...own, stdio: "pipe" });
  const server = spawn(BINARY, ["serve", "--port", "0"], own);
  const follower = spawn(BINARY, ["load", "--follow", folder], own);
  const ended = once(follower, "exit");
  const [[printed]] = await Promise.all([
    once(server.stdout, "data"),
    once(follower.stderr, "data"),
  ]);

  try {
    await page.goto(`${String(printed).split("\n")[0]}#/run/1`);
    await expect(page.locator("h1 .badge")).toHaveText("live");
    await expect(await panel(page, "run.headline")).toContainText(/Tasks1/);
    add(5, ready(2), ready(3));
    await expect(page.locator('[id="run.headline"]')).toContainText(/Makespan5 s.*Tasks3/);
    await expect(page.locator("#progress")).toContainText("no task has succeeded yet");
    const far = await panel(page, "task_response_time");
    await far.evaluate((element) => element.scrollIntoView());
    const place = await far.boundingBox();
    add(9, "MANAGER 7 END 0");
    await expect(page.locator("h1 .badge")).toHaveText("failed");
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    await expect.poll(async () => Math.abs((await far.boundingBox()).y - place.y)).toBeLessThan(2);
    expect(await ended).toEqual([0, null]);
  } finally {
    follower.kill();
    server.kill();
    execFileSync(BINARY, ["db", "stop"], { ...own, stdio: "pipe" });
  }
});
