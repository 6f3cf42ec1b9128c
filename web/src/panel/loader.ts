// When a panel asks for its data: once it is its turn, and again when a live run has new rows.
import type { Reply } from "../api";
import type { Page } from "./page";
import { inTurn } from "./queue";

export interface Loading {
  load(signal: AbortSignal): Promise<Reply>;
  onReply(reply: Reply): void;
  onFailure(cause: unknown, retry: () => void): void;
}

/** While the reader zooms, only the range on which they rest is asked for. */
const RESTING_MS = 150;

export class Loader {
  private request?: AbortController;
  private hasStarted = false;
  private isStale = false;
  private isInSight = false;

  constructor(
    private readonly element: HTMLElement,
    page: Page,
    private readonly loading: Loading,
  ) {
    const sight = new IntersectionObserver((entries) => {
      this.isInSight = entries.at(-1)?.isIntersecting ?? false;
      this.catchUp();
    });
    sight.observe(element);
    page.news.addEventListener("rows", () => {
      this.isStale = true;
      this.catchUp();
    });
    page.signal.addEventListener("abort", () => {
      sight.disconnect();
      this.request?.abort();
    });
  }

  start(waitsForRest: boolean): void {
    this.hasStarted = true;
    this.element.setAttribute("aria-busy", "true");
    void this.ask(waitsForRest ? RESTING_MS : 0);
  }

  /** One request at a time, or a slow chart of a busy run would never be drawn. */
  private catchUp(): void {
    if (this.isStale && this.isInSight && !this.request && this.hasStarted) {
      void this.ask(0);
    }
  }

  private async ask(delayMs: number): Promise<void> {
    this.request?.abort();
    this.request = new AbortController();
    const { signal } = this.request;
    try {
      await new Promise((wake) => setTimeout(wake, delayMs));
      this.isStale = false;
      const reply = await inTurn(this.element, signal, () => this.loading.load(signal));
      signal.throwIfAborted();
      this.loading.onReply(reply);
    } catch (cause) {
      if (!signal.aborted) {
        this.loading.onFailure(cause, () => this.start(false));
      }
    }
    if (!signal.aborted) {
      this.element.setAttribute("aria-busy", "false");
      this.request = undefined;
      this.catchUp();
    }
  }
}
