// How far a live run has come, as a bar that stays in sight, and how fresh that is.
import { get, type Run } from "../api";
import { capitalised, fill, h } from "../dom";
import { count, format } from "../format";
import type { Page } from "../panel/page";

/** A run that has gone quiet changes nothing, and yet loses its ETA. */
const LOOK_MS = 5000;

interface Progress {
  fraction_done: number | null;
  eta_s: number | null;
  eta_low_s: number | null;
  eta_high_s: number | null;
  done: number | null;
  total: number | null;
  reason: string | null;
  silent_s: number | null;
  is_quiet: boolean;
}

function roughly(seconds: number | null): string {
  return format(Math.round(seconds ?? 0), "seconds");
}

function outlook({ eta_s, eta_low_s, eta_high_s, reason }: Progress): string {
  return eta_s === null
    ? `No ETA: ${reason?.split(";")[0]}`
    : `About ${roughly(eta_s)} left (${roughly(eta_low_s)} to ${roughly(eta_high_s)})`;
}

export function progressBar(run: Run, page: Page): HTMLElement {
  const element = h("div", { class: "progress", id: "progress" });
  const asked = new URLSearchParams({ run: `id:${run.id}`, format: "json" });
  let progress: Progress | undefined;
  let askedAt = 0;
  let answeredAt = 0;
  let isAsking = false;
  let isStale = false;

  const draw = (isCutOff = false): void => {
    if (!progress) {
      return;
    }
    const { fraction_done, done, total, silent_s, is_quiet } = progress;
    const age = (silent_s ?? 0) + (Date.now() - answeredAt) / 1000;
    const missing = page.runs.find(({ id }) => id === run.id)?.details?.notes.ranks;
    const parts = [
      page.runs.length > 1 && run.name,
      fraction_done !== null && `${Math.min(99, Math.floor(100 * fraction_done))}%`,
      total ? `${count(done ?? 0)} of ${count(total, "task")}` : `${count(done ?? 0)} done`,
      isCutOff
        ? "No ETA: the server does not answer, so this may be out of date"
        : outlook(progress),
      missing && capitalised(missing),
      `Last event ${roughly(age)} ago`,
    ];
    element.classList.toggle("is-quiet", isCutOff || is_quiet || !!missing);
    fill(
      element,
      fraction_done !== null &&
        h("progress", { value: String(fraction_done), "aria-label": "Work done" }),
      ...parts.map((part) => !!part && h("span", {}, part)),
    );
  };
  const ask = async (): Promise<void> => {
    [isAsking, isStale, askedAt] = [true, false, Date.now()];
    const rows = await get<Progress[]>("query/progress", asked, page.signal).catch(() => {});
    isAsking = false;
    if (rows) {
      [progress] = rows;
      answeredAt = Date.now();
      draw();
    }
  };
  const askIfDue = (): void => {
    if (!isAsking && (isStale || Date.now() - askedAt > LOOK_MS)) {
      void ask();
    }
  };

  page.news.addEventListener("rows", () => {
    isStale = true;
    askIfDue();
  });
  page.news.addEventListener("heard", () => {
    draw();
    askIfDue();
  });
  page.news.addEventListener("unheard", () => draw(true));
  askIfDue();
  return element;
}
