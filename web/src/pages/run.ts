// The dashboard of one run, or of several overlaid.
import { get, ofRuns, type Query, type Run } from "../api";
import { fill, h } from "../dom";
import { Page } from "../panel/page";
import { Panel, type PanelOptions } from "../panel/panel";
import { querySource } from "../panel/source";
import { isExport } from "../snapshot";
import { evidenceShower } from "./evidence";
import { heading, loadingWarnings } from "./heading";
import { type Catalog, canFill, entriesOfPage, getCatalog, queryNamed } from "./layout";
import { keepUp } from "./live";
import { progressBar } from "./progress";
import { sectionElements } from "./sections";
import { search, toolbar } from "./toolbar";

/** With this, the overview fits a window of 1280 by 720. */
const TALLEST_LEAD = 290;

/** Where the reader last was on each run's page, for the way back from a task. */
export const lastAddress = new Map<string, string>();

function leadOf(catalog: Catalog, runs: Run[]): Query | undefined {
  return entriesOfPage(catalog, "overview", runs)
    .flatMap(({ query }) => queryNamed(catalog, query) ?? [])
    .find((query) => canFill(query, runs));
}

export async function runPage(
  ids: string[],
  signal: AbortSignal,
  rebuild: () => void,
): Promise<(Node | false)[]> {
  const [stored, catalog] = await Promise.all([
    get<Run[]>("runs", ofRuns(ids), signal),
    getCatalog(),
  ]);
  const runs = stored.sort((a, b) => ids.indexOf(String(a.id)) - ids.indexOf(String(b.id)));
  const isAlone = runs.length === 1;
  const page = new Page(runs, signal);
  const panelOf = (
    name = "",
    options?: PanelOptions,
    params?: Record<string, string>,
  ): HTMLElement | false => {
    const query = queryNamed(catalog, name);
    return !!query && new Panel(query, querySource(query, runs, params), page, options).element;
  };
  page.evidence = (evidence) => evidenceShower(evidence, page);
  addEventListener("hashchange", ({ oldURL }) => lastAddress.set(ids.join(), oldURL), {
    signal,
    capture: true,
  });

  const lead = leadOf(catalog, runs);
  const sections = sectionElements(catalog, page, lead);
  const searching = queryNamed(catalog, "run.search");
  const [searchBox, found] = searching && !isExport ? search(searching, page) : [];
  const verdict = h("p", { class: "verdict" });
  const onVerdict = isAlone ? (sentence: string): void => void fill(verdict, sentence) : undefined;
  const notes = h("div", {}, loadingWarnings(runs));
  page.news.addEventListener("rows", () => fill(notes, loadingWarnings(page.runs)));
  if (!isExport) {
    void keepUp(page, rebuild);
  }
  const bar = toolbar(sections, signal, searchBox);
  bar.append(
    ...runs.filter((run) => run.state === "live" && !isExport).map((run) => progressBar(run, page)),
  );
  document.title = `${page.subtitle} · runsilo`;
  return [
    !isAlone && h("h1", {}, `${runs.length} runs overlaid`),
    ...runs.map((run) => heading(run, isAlone)),
    bar,
    found ?? false,
    isAlone ? h("div", { class: "glance" }, verdict, panelOf("run.headline")) : panelOf("summary"),
    h(
      "div",
      { class: "overview" },
      panelOf("explain", { onVerdict }, { with_notes: "true" }),
      panelOf(lead?.name, { tallest: TALLEST_LEAD }),
    ),
    h(
      "p",
      { class: "note hint" },
      "Drag or Ctrl+wheel to zoom · double click to reset · Shift+drag to pan · click a mark for its page",
    ),
    notes,
    // In a live run they are mostly lines that are still being written.
    runs.some((run) => run.details?.skipped_lines && run.state !== "live") &&
      panelOf("run.problems"),
    ...sections,
  ];
}
