// The sections of a run's page, under its overview.
import type { PanelEntry, Query, Run } from "../api";
import { h, notice } from "../dom";
import { label } from "../format";
import type { Page } from "../panel/page";
import { namesOf, Panel } from "../panel/panel";
import { querySource } from "../panel/source";
import { isExport } from "../snapshot";
import { type Catalog, canFill, isForRuns, panelsOf } from "./layout";

interface Section {
  name: string;
  title: string;
  panels: PanelEntry[];
  error?: string;
}

/** These have their own places. */
const PLACED = ["explain", "summary", "progress", "anomaly_context"];

/** A query that no dashboard lists gets a section named after its folder. */
function sectionsOf({ dashboards, queries }: Catalog, runs: Run[]): Section[] {
  const listed = new Set([
    ...PLACED,
    ...dashboards.flatMap(({ panels }) => panels.map(({ query }) => query)),
  ]);
  const others = queries.filter(
    ({ name, topic, params }) =>
      !listed.has(name) && topic !== "details" && !params?.some(({ type }) => type === "runs"),
  );
  const named = dashboards
    .filter((dashboard) => !dashboard.page && isForRuns(dashboard, runs))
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

function sectionElement(
  section: Section,
  catalog: Catalog,
  page: Page,
  lead?: Query,
): HTMLElement[] {
  const lacking = new Set<string>();
  const panels = panelsOf(catalog, section.panels, (query, params) => {
    if (!canFill(query, page.runs)) {
      lacking.add(query.title);
      return false;
    }
    const isElsewhere = query === lead && Object.keys(params).length === 0;
    return (
      !isElsewhere &&
      (query.is_per_run || !isExport) &&
      new Panel(query, querySource(query, page.runs, params), page, namesOf(query, params)).element
    );
  });
  if (panels.length === 0 && !section.error) {
    return [];
  }
  return [
    h(
      "section",
      { class: "group", id: `section-${section.name}`, "aria-label": section.title },
      h("h2", {}, section.title),
      section.error && notice("error", section.error),
      h("div", { class: "panels" }, ...panels),
      lacking.size > 0 &&
        h("p", { class: "note" }, `The logs lack the data for: ${[...lacking].join("; ")}.`),
    ),
  ];
}

/** `lead` is the query that the overview shows, and that no section repeats. */
export function sectionElements(catalog: Catalog, page: Page, lead?: Query): HTMLElement[] {
  return sectionsOf(catalog, page.runs).flatMap((section) =>
    sectionElement(section, catalog, page, lead),
  );
}
