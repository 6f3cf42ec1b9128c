import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { panel, test } from "./page";
import { BINARY } from "./setup";

const ready = (task: number): string => `TASK ${task} READY link FIRST_RESOURCES 1 {}`;
const running = (task: number): string =>
  `TASK ${task} RUNNING w FIRST_RESOURCES {"cores":[1,"cores"]}`;
const done = (task: number): string[] =>
  ["WAITING_RETRIEVAL w ", "RETRIEVED SUCCESS 0 {} {}", "DONE SUCCESS 0 "].map(
    (step) => `TASK ${task} ${step}`,
  );

/** Other tests count the runs, so each of these has a warehouse to itself. */
class LiveRun {
  readonly folder: string;
  readonly options: { env: NodeJS.ProcessEnv };
  server!: ChildProcess;
  follower!: ChildProcess;
  address = "";

  constructor(name: string) {
    this.folder = join(process.env.SCRATCH ?? "", name);
    this.options = { env: { ...process.env, RUNSILO_HOME: `${this.folder}-home` } };
    mkdirSync(this.folder);
  }

  add(second: number, ...records: string[]): void {
    const lines = records.map((record) => `${(1_800_000_000 + second) * 1e6} 7 ${record}\n`);
    appendFileSync(join(this.folder, "transactions"), lines.join(""));
  }

  run(...words: string[]): void {
    execFileSync(BINARY, words, { ...this.options, stdio: "pipe" });
  }

  async follow(): Promise<void> {
    this.follower = spawn(BINARY, ["load", "--follow", this.folder], this.options);
    await once(this.follower.stderr, "data");
  }

  async start(): Promise<void> {
    this.run("db", "start");
    this.server = spawn(BINARY, ["serve", "--port", "0"], this.options);
    const [[printed]] = await Promise.all([once(this.server.stdout, "data"), this.follow()]);
    this.address = `${String(printed).split("\n")[0]}#/run/1`;
  }

  stop(): void {
    this.follower.kill();
    this.server.kill();
    this.run("db", "stop");
  }
}

test("an open dashboard keeps up with a followed run, to its end", async ({ page }) => {
  const live = new LiveRun("growing");
  live.add(0, "MANAGER 7 START 0", ready(1));
  await live.start();
  const ended = once(live.follower, "exit");

  try {
    await page.goto(live.address);
    await expect(page.locator("h1 .badge")).toHaveText("live");
    await expect(await panel(page, "run.headline")).toContainText(/Tasks1/);
    live.add(5, ready(2), ready(3));
    await expect(page.locator('[id="run.headline"]')).toContainText(/Makespan5 s.*Tasks3/);
    await expect(page.locator("#progress")).toContainText("no task has succeeded yet");
    const far = await panel(page, "task_response_time");
    await far.evaluate((element) => element.scrollIntoView());
    await expect(page.locator("#progress")).toBeInViewport();
    const place = await far.boundingBox();
    live.add(9, "MANAGER 7 END 0");
    await expect(page.locator("h1 .badge")).toHaveText("failed");
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    await expect.poll(async () => Math.abs((await far.boundingBox()).y - place.y)).toBeLessThan(2);
    expect(await ended).toEqual([0, null]);

    // As after a rescue, a run that has ended may be taken up again.
    live.run("sql", "UPDATE run SET outcome = 'succeeded', loaded_at = now()");
    await expect(page.locator("h1 .badge")).toHaveText("succeeded");
  } finally {
    live.stop();
  }
});

test("a live page says when its log, its follower or its server has gone", async ({ page }) => {
  const live = new LiveRun("quiet");
  const worker = ["WORKER w CONNECTION 10.0.0.1:1", 'WORKER w RESOURCES {"cores":[1,"cores"]}'];
  live.add(0, "MANAGER 7 START 0", ...worker, ...[1, 2, 3, 4].map(ready), running(1));
  live.add(10, ...done(1), running(2));
  await live.start();
  const bar = page.locator("#progress");

  try {
    await page.goto(`${live.address}/task?name=2`);
    await expect(await panel(page, "task.facts")).toContainText("unfinished");
    live.add(20, ...done(2), running(3));
    await expect(page.locator('[id="task.facts"]')).toContainText("succeeded");

    await page.goto(live.address);
    await expect(bar).toContainText(
      /50%2 of 4 tasksAbout 20 s left \(.* to .*\)Last event \d+ s ago/,
    );
    await expect(bar.locator("progress")).toHaveAttribute("value", "0.5");
    live.run("sql", "UPDATE run SET loaded_at = now() - interval '190 s'");
    await expect(bar).toContainText(/No ETA: its log has been quiet.*Last event \d{3} s ago/);

    live.follower.kill("SIGKILL");
    await expect(page.locator("h1 .badge")).toHaveText("incomplete");
    await expect(page.locator(".verdict")).toContainText("is no longer followed");
    await live.follow();
    await expect(bar).toContainText("About 20 s left");
    live.server.kill("SIGKILL");
    await expect(bar).toContainText("No ETA: the server does not answer");
  } finally {
    live.stop();
  }
});
