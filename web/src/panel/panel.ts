// One query on a page. It asks for the data that its state calls for, and shows it.
import { failureNotice, type Query, type Reply } from "../api";
import { Frame } from "../charts/frame";
import { total } from "../charts/plot";
import { sentenceElements, sentencesOf, shareElements } from "../charts/ranked";
import { isTooLargeToRead } from "../charts/render";
import { figures, type TableData, table } from "../charts/table";
import { fill, h, notice, refill, warningList } from "../dom";
import { label } from "../format";
import { isExport } from "../snapshot";
import { theme } from "../theme";
import { onChange } from "../view";
import { hasLegend, legend } from "./legend";
import { Loader } from "./loader";
import type { Page } from "./page";
import { Controls, openParams } from "./params";
import { type Plotted, plotOf } from "./plotting";
import { savesOf } from "./saving";
import { paramValue, type Source } from "./source";
import { PanelState } from "./state";
import { Tools } from "./tools";

export interface PanelOptions {
  /** Its key in the URL and its title, where those of its query would not do. */
  key?: string;
  title?: string;
  /** Another panel of the same query has the controls and the warnings. */
  isFollower?: boolean;
  /** Its chart is no taller than this, until the reader enlarges it. */
  tallest?: number;
  /** Takes the first sentence of a list, to show it elsewhere. */
  onVerdict?: (sentence: string) => void;
}

/** A dashboard may list one query several times, with different parameters. */
export function namesOf(query: Query, params: Record<string, string>): PanelOptions {
  const telling = query.params.filter(({ name, type }) => name in params && type !== "boolean");
  const words = telling.map(({ name }) => `${label(name).toLowerCase()} ${params[name]}`);
  return {
    key: [query.name, ...telling.map(({ name }) => params[name])].join("-"),
    title: [query.title, words.join(", ")].filter(Boolean).join(" "),
  };
}

/** A query with no caption may still say more than what one row is. */
function captionOf(query: Query): string {
  return query.caption ?? query.description.replace(/^One row\b[^.]*\.\s*/, "");
}

export class Panel {
  readonly element: HTMLElement;
  private readonly caption = h("p", { class: "description" });
  private readonly warnings = h("div");
  private readonly body = h("div", { class: "body" }, notice("loading", "Loading…"));
  private readonly keys = h("div", { class: "legend", role: "group", "aria-label": "Legend" });
  private readonly note = h("p", { class: "note" });
  private readonly title: string;
  private readonly state: PanelState;
  private readonly tools: Tools;
  private readonly controls: Controls;
  private readonly frame: Frame;
  private readonly loader: Loader;
  private reply?: Reply;
  private asked?: string;
  private drawnFor = "";
  private lastWidth = 240;

  constructor(
    private readonly query: Query,
    private readonly source: Source,
    private readonly page: Page,
    private readonly options: PanelOptions = {},
  ) {
    const state = new PanelState(query, options.key ?? query.name);
    this.state = state;
    this.title = options.title ?? query.title;
    this.tools = new Tools(state);
    this.controls = new Controls(query, source);
    this.frame = new Frame(this.title, (x, y, isPassing) =>
      state.zoom(x, y ?? (x && state.range("y")), isPassing),
    );
    this.element = h(
      "section",
      {
        class: `panel ${state.type}`,
        id: state.key,
        "data-report": query.name,
        "aria-label": this.title,
        "aria-busy": "true",
      },
      h("header", {}, h("h3", {}, this.title), this.tools.element),
      this.caption,
      !options.isFollower && this.controls.element,
      !options.isFollower && this.warnings,
      this.body,
      this.keys,
      this.note,
    );
    this.loader = new Loader(this.element, page, {
      load: async (signal) => {
        const reply = await source.load(state.view(this.width), signal);
        await (state.hasRows || page.looks.ready);
        return reply;
      },
      onReply: (reply) => {
        this.reply = reply;
        this.drawnFor = "";
        this.draw();
      },
      onFailure: (cause, retry) =>
        this.showInstead(
          options.isFollower ? notice("empty", "None.") : failureNotice(cause, retry),
        ),
    });
    const sizes = new ResizeObserver(() => this.update());
    sizes.observe(this.element);
    page.signal.addEventListener("abort", () => sizes.disconnect());
    onChange(() => this.update(), page.signal);
  }

  /** That of its chart. A panel that is folded away keeps the one that it had. */
  private get width(): number {
    if (!this.element.classList.contains("is-empty")) {
      this.lastWidth = Math.max(240, this.body.clientWidth);
    }
    return this.lastWidth;
  }

  private update(): void {
    const { query, state } = this;
    if (!this.element.isConnected || this.page.signal.aborted) {
      return;
    }
    this.element.classList.toggle("is-wide", !!state.own("wide"));
    const params = openParams(query, this.source);
    const asked = JSON.stringify([
      state.view(this.width).toString(),
      params.map(({ name }) => paramValue(this.source.leader ?? query, name)),
    ]);
    const missing = params.find(
      (param) => param.is_required && paramValue(query, param.name) === undefined,
    );
    if (asked !== this.asked) {
      // A chart stays up while finer data comes, but a table's rows cannot be drawn as one.
      if (this.asked?.includes("view=table") !== state.hasRows) {
        this.reply = undefined;
      }
      this.asked = asked;
      if (missing) {
        this.showInstead(notice("empty", `Give ${missing.name} a value to see this.`));
      } else {
        this.loader.start(this.reply !== undefined);
      }
    }
    this.drawCaption();
    this.draw();
  }

  private drawCaption(): void {
    const { query } = this;
    const name =
      query.topic !== "details" && h("code", { title: "Its name as a report" }, query.name);
    const isPlainTable = this.state.type === "table" && !query.caption;
    if (this.state.isSwitchedToTable) {
      fill(this.caption, name, query.description);
    } else {
      fill(this.caption, isPlainTable ? query.description : captionOf(query));
    }
  }

  private showInstead(message: HTMLElement): void {
    this.reply = undefined;
    this.element.setAttribute("aria-busy", "false");
    this.element.classList.remove("is-empty");
    fill(this.body, message);
    for (const part of [this.keys, this.warnings, this.note]) {
      fill(part);
    }
    this.drawTools();
  }

  private draw(): void {
    const { reply, state } = this;
    const drawing = JSON.stringify([state.fingerprint, this.width, theme().paper]);
    if (!reply || drawing === this.drawnFor) {
      return;
    }
    this.drawnFor = drawing;
    const isEmpty =
      total(reply as Reply<TableData>, (data) => data.total) === 0 && state.type !== "findings";
    const told = [...new Set(reply.parts.flatMap((part) => part.warnings ?? []))];
    const plotted = isEmpty ? undefined : plotOf(reply, state, this.page, this.width);
    fill(this.warnings, warningList(told));
    fill(this.note);
    if (!plotted) {
      fill(this.keys);
    }
    // It stays open if it has something to say, or if the reader's own choice has emptied it.
    this.element.classList.toggle(
      "is-empty",
      isEmpty && told.length === 0 && this.query.is_per_run && !this.controls.areInUse,
    );
    if (plotted) {
      this.drawPlot(reply, plotted);
    } else if (isEmpty) {
      fill(this.body, told.length === 0 && notice("empty", "None."));
    } else {
      refill(this.body, ...this.rowElements(reply as Reply<TableData>));
    }
    this.drawTools(plotted);
  }

  private drawPlot(reply: Reply, { plot, hidden }: Plotted): void {
    const { state, options } = this;
    if (options.tallest && !state.own("wide")) {
      plot.height = Math.min(plot.height ?? Infinity, options.tallest);
    }
    this.frame.show(plot, this.width, state.range("x"), state.range("y"));
    if (!this.body.contains(this.frame.element)) {
      fill(this.body, this.frame.element);
    }
    const keys = hasLegend(reply, plot.keys) || hidden.size > 0 ? plot.keys : [];
    refill(this.keys, ...legend(keys, hidden, (names) => state.hide(names)));
    const sentences = [
      plot.note,
      plot.isCoarse && (isExport ? "This file holds no finer data." : "Zoom in for more."),
      plot.hint,
      isTooLargeToRead(plot, this.width) &&
        "It is too large to be read whole: Shift+drag moves it.",
    ];
    fill(this.note, sentences.filter(Boolean).join(" "));
  }

  private rowElements(reply: Reply<TableData>): (HTMLElement | false)[] {
    const { state, options } = this;
    const type = state.isSwitchedToTable ? "table" : state.type;
    if (type === "shares") {
      return shareElements(reply);
    }
    if (type === "findings") {
      const lists = sentencesOf(reply);
      if (options.onVerdict && lists[0]?.items[0]?.isRemark) {
        options.onVerdict(lists[0].items.shift()?.message ?? "");
      }
      return sentenceElements(lists, this.page.evidence);
    }
    return type === "figures" && reply.parts.length === 1
      ? [figures(reply)]
      : table(reply, state.key, this.query.topic === "console");
  }

  private drawTools(plotted?: Plotted): void {
    const { title, reply, state, source, page } = this;
    const saves = Object.entries(
      reply ? savesOf({ title, reply, state, source, page }, plotted?.hidden) : {},
    );
    const tell = (cause: unknown): void => void fill(this.note, failureNotice(cause));
    this.tools.draw({
      plot: plotted?.plot,
      width: this.width,
      saves: Object.fromEntries(saves.map(([text, save]) => [text, () => void save().catch(tell)])),
      sqlHref: source.sqlHref?.(),
      canWiden: this.options.tallest !== undefined,
    });
    this.controls.draw(plotted?.plot.controls ?? [], page.duration);
  }
}
