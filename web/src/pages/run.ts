// The dashboard of one run, or of several overlaid.
import {
  type Dashboard,
  get,
  getQueries,
  isExport,
  ofRuns,
  type PanelEntry,
  type Query,
  type Run,
} from "../api";
import { button, fill, h, notice, refill, warningList } from "../dom";
import { format, instant, label } from "../format";
import { type Page, Panel } from "../panel/panel";
import { querySource } from "../panel/source";
import { change, href, onChange, rangeSetting, setting } from "../view";
import { keepUp } from "./live";
import { status, tagsOf } from "./runs";

interface Section {
  name: string;
  title: string;
  panels: PanelEntry[];
  error?: string;
}

export function pageOf(runs: Run[], signal: AbortSignal): Page {
  const duration = Math.max(...runs.map((run) => run.makespan_s ?? 0));
  return {
    signal,
    subtitle: runs.map((run) => run.name).join(", "),
    duration,
    styles: new Map(),
    news: new EventTarget(),
  };
}

export function canFill(query: Query, runs: Run[]): boolean {
  return runs.some((run) => query.needs.every((need) => run.details?.entities.includes(need)));
}

/** A query that no dashboard lists gets a section named after its folder. */
function sectionsOf(dashboards: Dashboard[], queries: Query[], runs: Run[]): Section[] {
  const listed = new Set([
    "summary",
    "progress",
    "anomaly_context",
    ...dashboards.flatMap(({ panels }) => panels.map(({ query }) => query)),
  ]);
  const others = queries.filter(
    ({ name, topic, params }) =>
      !listed.has(name) && topic !== "details" && !params?.some(({ type }) => type === "runs"),
  );
  const named = dashboards
    .filter(({ page }) => !page)
    .filter(
      ({ systems }) => systems.length === 0 || runs.some((run) => systems.includes(run.system)),
    )
    .map(({ name, title, panels, error }) => ({
      name,
      title: title ?? label(name),
      panels,
      error,
    }));
  const topics = [...new Set(others.map(({ topic }) => topic))];
  return [
    ...named,
    ...topics.map((topic) => ({
      name: `own-${topic}`,
      title: label(topic),
      panels: others
        .filter((query) => query.topic === topic)
        .map(({ name }) => ({ query: name, params: {} })),
    })),
  ];
}

function heading(run: Run, isAlone: boolean): HTMLElement {
  const { info = {}, family = [], source } = run.details ?? {};
  const facts = [
    [run.system, info.version ?? info.scheduler_version].filter(Boolean).join(" "),
    info.application,
    run.started_at && instant(run.started_at),
    run.owner,
    source,
  ];
  const name = isAlone || isExport ? run.name : h("a", { href: href(`/run/${run.id}`) }, run.name);
  const kin =
    isExport || !isAlone
      ? []
      : family.map((each) =>
          h(
            "a",
            { href: href(`/run/${each.id}`) },
            `${each.id === run.parent_run_id ? "Part of" : "Sub-workflow"} ${each.name}`,
          ),
        );
  return h(
    "div",
    { class: "heading" },
    h(
      isAlone ? "h1" : "h2",
      {},
      name,
      status(run),
      ...tagsOf(run).map((tag) => h("span", { class: "tag" }, tag)),
    ),
    h("p", { class: "facts" }, ...facts.map((fact) => fact && h("span", {}, fact))),
    kin.length > 0 && h("p", { class: "facts kin" }, ...kin),
  );
}

function warnings(runs: Run[]): HTMLElement | false {
  const lines = runs.flatMap((run) =>
    [
      ...(run.state === "incomplete"
        ? ["the log stops short, so this is the run up to there"]
        : []),
      ...Object.values(run.details?.notes ?? {}),
    ].map((text) => (runs.length > 1 ? `in ${run.name}, ${text}` : text)),
  );
  return warningList(lines, "Warnings from loading");
}

function sectionElement(
  section: Section,
  queries: Query[],
  runs: Run[],
  page: Page,
): HTMLElement | undefined {
  const left: Query[] = [];
  const panels = section.panels.flatMap(({ query: name, params: fixed }) => {
    const query = queries.find((each) => each.name === name);
    if (!query || query.error) {
      return h(
        "section",
        { class: "panel" },
        notice("error", query?.error ?? `There is no query named ${name}.`),
      );
    }
    if (!canFill(query, runs) || (isExport && !query.is_per_run)) {
      left.push(query);
      return [];
    }
    return new Panel(query, querySource(query, runs, fixed), page).element;
  });
  if (panels.length === 0 && !section.error) {
    return undefined;
  }
  return h(
    "section",
    { class: "group", id: `section-${section.name}`, "aria-label": section.title },
    h("h2", {}, section.title),
    section.error && notice("error", section.error),
    h("div", { class: "panels" }, ...panels),
    left.length > 0 &&
      h(
        "p",
        { class: "note" },
        `The logs lack the data for: ${[...new Set(left.map(({ title }) => title))].join("; ")}.`,
      ),
  );
}

function navigation(sections: [Section, HTMLElement][], signal: AbortSignal): HTMLElement {
  const zoom = h("span", { class: "actions" });
  const drawZoom = (): void => {
    const range = rangeSetting("t");
    refill(
      zoom,
      range
        ? button(
            `${range.map((end) => format(end, "seconds")).join(" to ")} ×`,
            () => change({ t: undefined }),
            { class: "reset", "aria-label": "Show all the time" },
          )
        : h(
            "span",
            { class: "faint hint" },
            "Drag or Ctrl+wheel to zoom · Shift+drag to pan · click a mark for its details",
          ),
    );
  };
  drawZoom();
  onChange(drawZoom, signal);
  const links = sections.map(([section, element]) =>
    button(section.title, () => {
      change({ at: section.name }, true);
      element.scrollIntoView();
    }),
  );
  return h("nav", { class: "sections", "aria-label": "Sections" }, ...links, zoom);
}

/** Panels above it change their height as they load, so it is followed until the reader takes over. */
function keepInSight(target: HTMLElement, signal: AbortSignal): void {
  const sizes = new ResizeObserver(() => target.scrollIntoView());
  sizes.observe(document.body);
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => sizes.disconnect(), { signal });
  }
  signal.addEventListener("abort", () => sizes.disconnect());
}

export async function runPage(
  ids: string[],
  signal: AbortSignal,
  rebuild: () => void,
): Promise<(Node | false)[]> {
  const [stored, queries, dashboards] = await Promise.all([
    get<Run[]>("runs", ofRuns(ids), signal),
    getQueries(),
    get<Dashboard[]>("dashboards"),
  ]);
  const runs = stored.sort((a, b) => ids.indexOf(String(a.id)) - ids.indexOf(String(b.id)));
  const page = pageOf(runs, signal);
  const panelOf = (name: string): HTMLElement | false => {
    const query = queries.find((each) => each.name === name && !each.error);
    return !!query && new Panel(query, querySource(query, runs), page).element;
  };
  const sections = sectionsOf(dashboards, queries, runs).flatMap(
    (section): [Section, HTMLElement][] => {
      const element = sectionElement(section, queries, runs, page);
      return element ? [[section, element]] : [];
    },
  );
  const target = sections.find(([section]) => section.name === setting("at"))?.[1];
  if (target) {
    keepInSight(target, signal);
  }
  document.title = `${page.subtitle} · runsilo`;

  const notes = h("div", {}, warnings(runs));
  page.news.addEventListener("rows", (event) =>
    fill(notes, warnings((event as CustomEvent<Run[]>).detail)),
  );
  if (!isExport) {
    void keepUp(runs, page, rebuild);
  }
  return [
    runs.length > 1 && h("h1", {}, `${runs.length} runs overlaid`),
    ...runs.map((run) => heading(run, runs.length === 1)),
    panelOf("summary"),
    runs.some((run) => run.state === "live") && panelOf("progress"),
    notes,
    // In a live run they are mostly lines that are still being written.
    runs.some((run) => run.details?.skipped_lines && run.state !== "live") &&
      panelOf("run.problems"),
    navigation(sections, signal),
    ...sections.map(([, element]) => element),
  ];
}
