// A page of its own for a report: its chart, and under that its rows.
import { Failure, get, ofRuns, type Query, type Run } from "../api";
import { button, fill, h } from "../dom";
import { count } from "../format";
import { Page } from "../panel/page";
import { Panel } from "../panel/panel";
import { paramValue, querySource } from "../panel/source";
import { change, setting } from "../view";
import { entriesOfPage, getCatalog, panelsOf } from "./layout";

/** Buttons that choose the runs of one workflow. */
function studies(query: Query, signal: AbortSignal): HTMLElement {
  const element = h("div", { class: "filters", role: "group", "aria-label": "Studies" });
  const asked = new URLSearchParams({ format: "json" });
  void get<{ selector: string; runs: number }[]>("query/runs.studies", asked, signal).then(
    (found) => {
      const choices = found.map(({ selector, runs }) =>
        button(
          `${selector} (${count(runs, "run")})`,
          () => change({ [`${query.name}.p.runs`]: selector }),
          { class: "tag" },
        ),
      );
      fill(element, choices.length > 0 && h("span", { class: "faint" }, "Studies"), ...choices);
    },
    () => {},
  );
  return element;
}

function subjectOf(query: Query): string {
  const chosen = paramValue(query, "runs");
  return chosen ? `The runs ${chosen}` : "All runs";
}

export async function reportPage(name: string, signal: AbortSignal): Promise<(Node | false)[]> {
  const catalog = await getCatalog();
  const query = catalog.queries.find((each) => each.name === name);
  const runId = setting("run");
  if (!query || query.error || (query.is_per_run && !runId)) {
    throw new Failure(
      query?.error ?? `There is no report across runs named ${name}.`,
      "",
      undefined,
      true,
    );
  }
  const runs = query.is_per_run && runId ? await get<Run[]>("runs", ofRuns([runId]), signal) : [];
  const page = new Page(runs, signal, query.is_per_run ? undefined : () => subjectOf(query));
  const source = querySource(query, runs);
  const rows = { ...query, caption: undefined, chart: {} };
  const hasChart = !["table", "figures"].includes(query.chart.type ?? "table");
  const others = panelsOf(catalog, entriesOfPage(catalog, name, runs), (other, fixed) => {
    const options = { key: other.name, isFollower: true };
    return new Panel(other, querySource(other, runs, fixed, query), page, options).element;
  });
  document.title = `${query.title} · runsilo`;
  return [
    h(
      "h1",
      {},
      query.title,
      ...runs.map((run) => h("span", { class: "faint" }, ` of ${run.name}`)),
    ),
    query.params.some((param) => param.name === "runs") && studies(query, signal),
    h(
      "div",
      { class: "panels stacked" },
      new Panel(query, source, page).element,
      hasChart &&
        new Panel(rows, source, page, { key: `${name}-rows`, title: "Its rows", isFollower: true })
          .element,
      ...others,
    ),
  ];
}
