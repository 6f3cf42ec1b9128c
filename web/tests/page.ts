// What the tests share. tests/data/ has the stories of `tiny` and `dag`, whose figures they expect.
import { readFileSync } from "node:fs";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { HAS_SAMPLES } from "./setup";

export const RUN = {
  tiny: 1,
  mapreduce: 2,
  dag: 3,
  chain: 4,
  renamed: 5,
  relay: 6,
  spark: 7,
  flink: 8,
  loop: 9,
  kepler: 10,
};

/** The public samples, which have a warehouse to themselves. */
export const SAMPLE = {
  failures: 1,
  killed: 2,
  stuck: 3,
  alignPn: 4,
  streamSkew: 5,
  parent: 6,
  sub: 7,
  straggler: 8,
  sparkSkew: 9,
};

/** Any test fails on a script error, a breach of the content policy, a dialog or a foreign request. */
export const test = base.extend({
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
        faults.push(message.text());
      }
    });
    page.on("request", (request) => {
      if (!/^(blob:|data:|file:|http:\/\/127\.0\.0\.1:)/.test(request.url())) {
        faults.push(request.url());
      }
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

export async function visit(page: Page, hash: string): Promise<void> {
  await page.goto(`${process.env.ADDRESS}#${hash}`);
}

export async function visitSample(page: Page, hash: string): Promise<void> {
  test.skip(!HAS_SAMPLES, "the public samples are not there");
  await page.goto(`${process.env.SAMPLES_ADDRESS}#${hash}`);
}

export function setting(page: Page, key: string): string | null {
  return new URLSearchParams(page.url().split("#")[1]?.split("?")[1]).get(key);
}

/** Once the whole page has settled, so that nothing moves under the pointer. */
export async function panel(page: Page, name: string): Promise<Locator> {
  const own = page.locator(`[id="${name}"]`);
  await own.waitFor();
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await own.evaluate((element) => element.scrollIntoView({ block: "center" }));
  return own;
}

/** The place on the screen at these shares of a chart's width and height. */
export async function spot(own: Locator, across: number, down: number): Promise<[number, number]> {
  return own.locator("clipPath rect").evaluate(
    (rect: SVGRectElement, [x, y]) => {
      const frame = rect.ownerSVGElement.getBoundingClientRect();
      return [
        frame.left + rect.x.baseVal.value + x * rect.width.baseVal.value,
        frame.top + rect.y.baseVal.value + y * rect.height.baseVal.value,
      ];
    },
    [across, down],
  );
}

export async function download(own: Locator, kind: string): Promise<Buffer> {
  const saving = own.page().waitForEvent("download");
  await own.getByText("Export", { exact: true }).click();
  await own.getByRole("button", { name: kind === "CSV" ? "CSV of all rows" : kind }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toMatch(new RegExp(`\\.${kind.slice(0, 3).toLowerCase()}$`));
  return readFileSync(await saved.path());
}
