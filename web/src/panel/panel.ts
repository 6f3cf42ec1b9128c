// One query on a page. All its state is in the URL, under keys that start with its name.
import { failureNotice, isExport, type Query, type Reply } from "../api";
import { plotErrorBars } from "../charts/errorbars";
import { plotFlame } from "../charts/flame";
import { Frame } from "../charts/frame";
import { plotGraph } from "../charts/graph";
import { plotHistogram } from "../charts/histogram";
import { plotLanes } from "../charts/lanes";
import { plotLines } from "../charts/lines";
import { plotNetwork } from "../charts/network";
import { type Context, type Plot, total } from "../charts/plot";
import { plotPoints } from "../charts/points";
import { findings, shares } from "../charts/ranked";
import { render } from "../charts/render";
import { plotSpans } from "../charts/spans";
import { plotStack } from "../charts/stack";
import { figures, type TableData, table } from "../charts/table";
import { plotTimeline } from "../charts/timeline";
import { button, fill, h, menu, notice, refill, warningList } from "../dom";
import { count, label } from "../format";
import { theme } from "../theme";
import { change, onChange, type Range, rangeSetting, rangeText, setting, settings } from "../view";
import { legend } from "./legend";
import { openParams, type ParamControl, paramControl } from "./params";
import { encode, PICTURE_WIDTH, picture, save, tablePicture } from "./picture";
import { inTurn } from "./queue";
import { rangeForm } from "./ranges";
import { paramValue, type Source } from "./source";

const PLOTTERS: Record<string, (reply: Reply<never>, context: Context) => Plot> = {
  line: plotLines,
  step: plotLines,
  scatter: plotPoints,
  bar: plotPoints,
  histogram: plotHistogram,
  timeline: plotTimeline,
  graph: plotGraph,
  stack: plotStack,
  lanes: plotLanes,
  flame: plotFlame,
  network: plotNetwork,
  spans: plotSpans,
  errorbars: plotErrorBars,
};

const LISTS: Record<string, (reply: Reply<TableData>) => (HTMLElement | false)[]> = {
  shares,
  findings,
};

/** What the panels of a page share. */
export interface Page {
  signal: AbortSignal;
  subtitle: string;
  /** The whole of the runs, which is what a time axis shows until it is zoomed. */
  duration?: number;
  /** Fires "rows" when a live run has new ones. */
  news: EventTarget;
  /** For each column that names series, the order in which its values were first drawn. */
  styles: Map<string | undefined, Map<string, number>>;
}

export class Panel {
  readonly element: HTMLElement;
  private readonly tools = h("div", { class: "tools" });
  private readonly controls = h("div", { class: "controls" });
  private readonly body = h("div", { class: "body" }, notice("loading", "Loading…"));
  private readonly keys = h("div", { class: "legend", role: "group", "aria-label": "Legend" });
  private readonly note = h("p", { class: "note" });
  private readonly warnings = h("div");
  private readonly frame: Frame;
  private readonly key: string;
  private readonly title: string;
  private readonly type: string;
  private reply?: Reply;
  private plot?: Plot;
  private loading?: AbortController;
  private asked?: string;
  private drawnFor = "";
  private isStale = false;
  private isInSight = false;
  /** Kept, so that new data takes no slider or half-typed value out of the reader's hands. */
  private readonly paramControls = new Map<string, ParamControl>();

  constructor(
    private readonly query: Query,
    private readonly source: Source,
    private readonly page: Page,
  ) {
    const fixed =
      query.topic === "details" || query.chart.type === "findings" || source.isPlain
        ? []
        : Object.entries(source.fixed ?? {});
    this.key = source.follows ?? [query.name, ...fixed.map(([, value]) => value)].join("-");
    this.title = [query.title, ...(fixed[0] ?? [])].join(" ");
    this.type = query.chart.type ?? "table";
    this.frame = new Frame(this.title, (x, y, isPassing) =>
      this.zoom(x, y ?? (x && this.range("y")), isPassing),
    );
    this.element = h(
      "section",
      {
        class: `panel ${this.type}`,
        id: this.key,
        "data-report": query.name,
        "aria-label": this.title,
        "aria-busy": "true",
      },
      h("header", {}, h("h3", {}, this.title), this.tools),
      query.description &&
        h(
          "p",
          { class: "description" },
          query.topic !== "details" && h("code", { title: "Its name as a report" }, query.name),
          query.description,
        ),
      !source.follows && this.controls,
      !source.follows && this.warnings,
      this.body,
      this.keys,
      this.note,
    );
    const sizes = new ResizeObserver(() => this.update());
    sizes.observe(this.element);
    const sight = new IntersectionObserver((entries) => {
      this.isInSight = entries.at(-1)?.isIntersecting ?? false;
      this.catchUp();
    });
    sight.observe(this.element);
    onChange(() => this.update(), page.signal);
    page.news.addEventListener("rows", () => {
      this.isStale = true;
      this.catchUp();
    });
    page.signal.addEventListener("abort", () => {
      sizes.disconnect();
      sight.disconnect();
      this.loading?.abort();
    });
  }

  private get isTable(): boolean {
    return !PLOTTERS[this.type] || setting(`${this.key}.view`) === "table";
  }

  private get isTimed(): boolean {
    const { chart, is_per_run } = this.query;
    return (
      is_per_run &&
      (this.type === "timeline" ||
        this.type === "lanes" ||
        chart.x === "time_s" ||
        chart.timed === "true")
    );
  }

  /** Time axes share one range. */
  private rangeKey(axis: "x" | "y"): string {
    return axis === "x" && this.isTimed ? "t" : `${this.key}.${axis}`;
  }

  private range(axis: "x" | "y"): Range | undefined {
    return rangeSetting(this.rangeKey(axis));
  }

  private zoom(x?: Range, y?: Range, isPassing = false): void {
    change({ [this.rangeKey("x")]: rangeText(x), [this.rangeKey("y")]: rangeText(y) }, isPassing);
  }

  /** Bars are placed by name here, and graphs laid out here, so their ranges mean nothing to SQL. */
  private viewWanted(): URLSearchParams {
    const view = new URLSearchParams();
    const copy = (...names: string[]): void => {
      for (const name of names.filter((each) => setting(`${this.key}.${each}`))) {
        view.set(name, setting(`${this.key}.${name}`) ?? "");
      }
    };
    if (this.isTable) {
      view.set("view", "table");
      copy("offset", "sort", "descending");
    } else if (this.type === "graph") {
      const open = settings().getAll(`${this.key}.open`);
      copy("group", "offset");
      if (open.length > 0) {
        view.set("open", JSON.stringify(open));
      }
    } else {
      const [x = [], y = []] =
        this.type === "bar" || this.type === "network"
          ? []
          : [this.range("x"), this.type === "scatter" ? this.range("y") : undefined];
      for (const [name, value] of Object.entries({ from: x[0], to: x[1], low: y[0], high: y[1] })) {
        if (value !== undefined) {
          view.set(name, String(value));
        }
      }
      view.set(
        "width",
        String(Math.min(2000, Math.max(1, Math.round(this.body.clientWidth / 250)) * 250)),
      );
    }
    return view;
  }

  private update(): void {
    if (!this.element.isConnected || this.page.signal.aborted) {
      return;
    }
    const view = this.viewWanted();
    const params = openParams(this.query, this.source);
    const asked = JSON.stringify([
      view.toString(),
      params.map(({ name }) => paramValue(this.query, name)),
    ]);
    const missing = params.find(
      (param) => param.is_required && paramValue(this.query, param.name) === undefined,
    );
    if (asked !== this.asked) {
      // A chart stays up while finer data comes, but a table's rows cannot be drawn as one.
      if (this.asked?.includes("view=table") !== this.isTable) {
        this.reply = undefined;
      }
      this.asked = asked;
      if (missing) {
        this.fail(notice("empty", `Give ${missing.name} a value to see this.`));
      } else {
        void this.load(view);
      }
    }
    this.draw();
  }

  /** One request at a time, or a slow chart of a busy run would never be drawn. */
  private catchUp(): void {
    if (this.isStale && this.isInSight && !this.loading && this.asked !== undefined) {
      void this.load(this.viewWanted(), true);
    }
  }

  private fail(message: HTMLElement): void {
    this.reply = this.plot = undefined;
    this.element.setAttribute("aria-busy", "false");
    fill(this.body, message);
    fill(this.keys);
    fill(this.warnings);
    fill(this.note);
    this.drawTools();
  }

  private async load(view: URLSearchParams, isRefresh = false): Promise<void> {
    this.loading?.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    this.element.setAttribute("aria-busy", String(!isRefresh));
    try {
      await new Promise((wake) => setTimeout(wake, this.reply && !isRefresh ? 150 : 0));
      this.isStale = false;
      const reply = await inTurn(this.element, signal, () => this.source.load(view, signal));
      if (!signal.aborted) {
        this.reply = reply;
        this.drawnFor = "";
        this.draw();
        this.element.setAttribute("aria-busy", "false");
      }
    } catch (cause) {
      if (!signal.aborted) {
        this.fail(failureNotice(cause, () => void this.load(view)));
      }
    }
    if (!signal.aborted) {
      this.loading = undefined;
      this.catchUp();
    }
  }

  private get hidden(): Set<string> {
    return new Set(settings().getAll(`${this.key}.off`));
  }

  private draw(): void {
    const { reply } = this;
    const own = [...settings()].filter(
      ([key]) => key.startsWith(`${this.key}.`) || key === this.rangeKey("x"),
    );
    const state = JSON.stringify([own, this.body.clientWidth, theme().paper]);
    if (!reply || state === this.drawnFor) {
      return;
    }
    this.drawnFor = state;
    const isEmpty = total(reply as Reply<TableData>, (data) => data.total) === 0;
    const told = [...new Set(reply.parts.flatMap((part) => part.warnings ?? []))];
    const list = setting(`${this.key}.view`) === "table" ? undefined : LISTS[this.type];
    fill(this.warnings, warningList(told));
    this.element.classList.toggle("is-empty", isEmpty && !list);
    this.plot = isEmpty || this.isTable ? undefined : this.makePlot(reply);
    if (this.plot) {
      this.frame.show(
        this.plot,
        Math.max(240, this.body.clientWidth),
        this.range("x"),
        this.range("y"),
      );
      if (!this.body.contains(this.frame.element)) {
        fill(this.body, this.frame.element);
      }
    } else if (isEmpty) {
      fill(
        this.body,
        notice(
          "empty",
          `None${this.query.is_per_run ? ` in ${reply.parts.length > 1 ? "these runs" : "this run"}` : ""}.`,
        ),
      );
    } else if (list) {
      fill(this.body, ...list(reply as Reply<TableData>));
    } else if (this.type === "figures" && reply.parts.length === 1) {
      fill(this.body, figures(reply as Reply<TableData>));
    } else {
      refill(
        this.body,
        ...table(reply as Reply<TableData>, this.key, this.query.topic === "console"),
      );
    }
    const keys = this.plot?.keys ?? [];
    const hide = (names: string[]): void => change({ [`${this.key}.off`]: names });
    refill(
      this.keys,
      ...(keys.length > 1 || this.hidden.size > 0 ? legend(keys, this.hidden, hide) : []),
    );
    const more = isExport ? "This file holds no finer data." : "Zoom in for more.";
    fill(this.note, this.plot?.note, /merged|bins/.test(this.plot?.note ?? "") && ` ${more}`);
    this.drawTools();
  }

  private makePlot(reply: Reply): Plot | undefined {
    const { styles, duration } = this.page;
    const known = styles.get(reply.chart.series) ?? new Map<string, number>();
    const styleIndex = (name: string): number =>
      known.get(name) ?? known.set(name, known.size).size - 1;
    styles.set(reply.chart.series, known);
    const plot = PLOTTERS[this.type]?.(reply as Reply<never>, {
      hidden: this.hidden,
      styleIndex,
      xRange: this.range("x"),
      key: this.key,
      startsAtZero: this.isTimed,
    });
    // A parameter named x says what the x axis holds.
    const x = this.query.params.find(({ name }) => name === "x");
    if (plot && x) {
      plot.x.title = label(paramValue(this.query, x.name) ?? x.default ?? x.name);
    }
    if (plot && this.isTimed && duration) {
      plot.x.extent = [0, duration];
    }
    return plot;
  }

  private drawTools(): void {
    const { plot, source, key } = this;
    const [x, y] = [this.range("x"), this.range("y")];
    const isSwitched = setting(`${key}.view`) === "table";
    const switchView = (): void =>
      change({ [`${key}.view`]: isSwitched ? undefined : "table", [`${key}.offset`]: undefined });
    const kinds = this.reply ? ["SVG", "PDF", "PNG", "JPG", "CSV"] : [];
    const isOpen = (label: string): boolean =>
      [...this.tools.querySelectorAll("details[open] summary")].some(
        (each) => each.textContent === label,
      );
    // New data must not close a menu that someone is using.
    if (!isOpen("Export") && !isOpen("Range")) {
      const ranges =
        plot &&
        !plot.isMap &&
        menu(
          "Range",
          rangeForm(plot, x, y, (...typed) => {
            this.closeMenus();
            this.zoom(...typed);
          }),
        );
      refill(
        this.tools,
        plot && (x || y) && button("Reset zoom", () => this.zoom(), { class: "reset" }),
        ranges,
        (PLOTTERS[this.type] || LISTS[this.type]) &&
          button(isSwitched ? "Chart" : "Table", switchView, {
            "aria-label": "Switch between chart and table",
          }),
        kinds.length > 0 &&
          menu(
            "Export",
            ...kinds.map((kind) => button(kind, () => void this.export(kind.toLowerCase()))),
          ),
        source.sqlHref &&
          !isExport &&
          h("a", { href: source.sqlHref(), title: "Open its query in the console" }, "SQL"),
      );
    }
    this.drawControls();
  }

  private drawControls(): void {
    const params = (isExport ? [] : openParams(this.query, this.source)).map((param) => {
      const control = this.paramControls.get(param.name) ?? paramControl(this.query, param);
      this.paramControls.set(param.name, control);
      control.show(this.page.duration);
      return control.element;
    });
    const all = [...(this.plot?.controls ?? []), ...params];
    if (all.length !== this.controls.children.length || all.some((each) => !each.isConnected)) {
      refill(this.controls, ...all);
    }
  }

  private closeMenus(): void {
    for (const each of this.tools.querySelectorAll("details")) {
      each.open = false;
    }
  }

  private picture(): SVGSVGElement {
    const { plot, hidden } = this;
    const rows = this.reply as Reply<TableData>;
    const body = plot
      ? render(plot, PICTURE_WIDTH, this.range("x"), this.range("y")).element
      : tablePicture(this.isTable ? rows : { ...rows, parts: [] });
    const keys =
      plot?.keys.filter((key) => !hidden.has(key.name) && (key.fill || key.stroke)) ?? [];
    const note =
      plot?.note ??
      `${count(total(rows, (data) => data.rows?.length ?? 0))} of ${count(
        total(rows, (data) => data.total),
        "row",
      )}.`;
    return picture(this.title, this.page.subtitle, body, keys, note);
  }

  private async export(kind: string): Promise<void> {
    this.closeMenus();
    try {
      const blob =
        kind === "csv"
          ? new Blob([await this.source.csv()], { type: "text/csv" })
          : await encode(this.picture(), kind);
      save(blob, `${this.page.subtitle.slice(0, 60)}-${this.key}`, kind);
    } catch (cause) {
      fill(this.note, failureNotice(cause));
    }
  }
}
