// Keeps a page up with runs whose logs are being followed.
import { get, ofRuns, type Run } from "../api";
import type { Page } from "../panel/page";

const POLL_MS = 400;
const IDLE_POLL_MS = 1500;

/** What decides which panels and headings a page has. */
function outlineOf(runs: Run[]): string {
  return JSON.stringify(
    runs.map(({ state, details }) => [state, details?.entities, details?.family]),
  );
}

/** A run that is not live is asked after more slowly, since a follower may yet take it up. */
export async function keepUp(page: Page, rebuild: () => void): Promise<void> {
  const { runs } = page;
  const stampOf = (all: Run[]): string => all.map((run) => run.details?.stamp).join();
  const isLive = runs.some((run) => run.state === "live");
  let seen = stampOf(runs);

  while (!page.signal.aborted && runs.some((run) => run.state !== "complete")) {
    await new Promise((wake) => setTimeout(wake, isLive ? POLL_MS : IDLE_POLL_MS));
    const latest = document.hidden
      ? undefined
      : await get<Run[]>("runs", ofRuns(runs.map((run) => run.id)), page.signal).catch(() => {});
    const now = runs.map((run) => latest?.find(({ id }) => id === run.id) ?? run);
    if (latest && outlineOf(now) !== outlineOf(runs)) {
      rebuild();
      return;
    }
    if (latest && stampOf(now) !== seen) {
      seen = stampOf(now);
      page.takeNewRows(now);
    }
  }
}
