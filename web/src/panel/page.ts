// What the panels of a page share.
import type { Run } from "../api";
import type { Evidence } from "../charts/ranked";
import { Looks } from "../looks";

export class Page {
  readonly looks = new Looks();
  /** Fires "rows" when a live run has new ones. */
  readonly news = new EventTarget();
  /** Gives what shows a finding's evidence, if the page can. */
  evidence?: (evidence: Evidence) => (() => void) | undefined;

  constructor(
    public runs: Run[],
    readonly signal: AbortSignal,
    private readonly subject?: () => string,
  ) {
    if (runs.length > 0) {
      this.looks.learn(runs, signal);
    }
  }

  /** Says on a saved picture what it is of. */
  get subtitle(): string {
    return this.subject?.() ?? this.runs.map((run) => run.name).join(", ");
  }

  /** The whole of the runs, which is what a time axis shows until it is zoomed. */
  get duration(): number | undefined {
    return Math.max(0, ...this.runs.map((run) => run.makespan_s ?? 0)) || undefined;
  }

  takeNewRows(runs: Run[]): void {
    this.runs = runs;
    this.looks.learn(runs, this.signal);
    this.news.dispatchEvent(new Event("rows"));
  }
}
