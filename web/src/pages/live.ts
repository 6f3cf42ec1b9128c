// Keeps a page up with its runs. One that has ended may yet be taken up again, as by a rescue.
import { get, ofRuns, type Run } from "../api";
import type { Page } from "../panel/page";

const LIVE_POLL_MS = 400;
const IDLE_POLL_MS = 2000;

/** What decides which panels and headings a page has. */
function outlineOf(runs: Run[]): string {
  return JSON.stringify(
    runs.map(({ state, outcome, details }) => [state, outcome, details?.entities, details?.family]),
  );
}

function stampOf(runs: Run[]): string {
  return JSON.stringify(runs.map(({ details }) => [details?.stamp, details?.notes]));
}

/** The page's `news` has "heard" after each answer of the server, and "unheard" after each failure. */
export async function keepUp(page: Page, rebuild: () => void): Promise<void> {
  const { runs, signal } = page;
  const pause = runs.some((run) => run.state === "live") ? LIVE_POLL_MS : IDLE_POLL_MS;
  let seen = stampOf(runs);

  while (!signal.aborted) {
    await new Promise((wake) => setTimeout(wake, pause));
    if (document.hidden || signal.aborted) {
      continue;
    }
    const latest = await get<Run[]>("runs", ofRuns(runs.map(({ id }) => id)), signal).catch(
      () => {},
    );
    const now = runs.map((run) => latest?.find(({ id }) => id === run.id) ?? run);
    page.news.dispatchEvent(new Event(latest ? "heard" : "unheard"));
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
