// Two runs or groups side by side. Its form is in the URL, as a, b, since and last.
import { failureNotice, get, ofRuns, type Run } from "../api";
import { button, h, notice } from "../dom";
import { Page } from "../panel/page";
import { Panel } from "../panel/panel";
import { querySource } from "../panel/source";
import { href, setting } from "../view";
import { canFill, entriesOfPage, getCatalog, panelsOf, queryNamed } from "./layout";

const FIELDS = [
  ["a", "A, the baseline", "name, glob or tag:KEY=VALUE"],
  ["b", "B", "name, glob or tag:KEY=VALUE"],
  ["since", "Since", "2026-03-01 or 7 days"],
  ["last", "Last", "all"],
] as const;

interface Sides {
  runs_a: string;
  runs_b: string;
  latest_a: number;
  latest_b: number;
}

export function comparison(): Record<string, string> {
  return Object.fromEntries(
    FIELDS.map(([key]) => [key, setting(key) ?? ""]).filter(([, value]) => value),
  );
}

function form(runs: Run[]): HTMLElement {
  const element: HTMLFormElement = h(
    "form",
    {
      class: "filters",
      onsubmit: (event: Event) => {
        event.preventDefault();
        const typed = [...element.querySelectorAll("input")].filter(({ value }) => value);
        location.hash = href("/compare", Object.fromEntries(typed.map((i) => [i.name, i.value])));
      },
    },
    ...FIELDS.map(([name, text, placeholder]) =>
      h(
        "label",
        {},
        text,
        h("input", {
          name,
          placeholder,
          value: setting(name),
          size: name === "last" ? 4 : name === "since" ? 18 : 26,
          list: name.length === 1 && "run-names",
        }),
      ),
    ),
    button("Compare", () => {}, { type: "submit", class: "primary" }),
    h("datalist", { id: "run-names" }, ...runs.slice(-500).map((run) => h("option", {}, run.name))),
  );
  return element;
}

async function sections(signal: AbortSignal): Promise<HTMLElement[]> {
  const given = comparison();
  const asked = new URLSearchParams([
    ["format", "json"],
    ...Object.entries(given).map((pair) => ["p", pair.join("=")]),
  ]);
  const [[sides], catalog] = await Promise.all([
    get<Sides[]>("query/compare_summary", asked, signal),
    getCatalog(),
  ]);
  const ids = [sides?.latest_a ?? 0, sides?.latest_b ?? 0];
  const runs = await get<Run[]>("runs", ofRuns(ids), signal);
  runs.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));

  const page = new Page(runs, signal);
  const ofSides = new Page([], signal, () => `A: ${sides?.runs_a}. B: ${sides?.runs_b}.`);
  const panels = (isPerRun: boolean): HTMLElement => {
    const entries = entriesOfPage(catalog, "compare", runs).filter(
      ({ query }) => (queryNamed(catalog, query)?.is_per_run ?? false) === isPerRun,
    );
    const elements = panelsOf(catalog, entries, (query, params) => {
      const fixed = isPerRun ? params : { since: "", last: "", ...params, ...given };
      return (
        canFill(query, runs) &&
        new Panel(query, querySource(query, runs, fixed), isPerRun ? page : ofSides).element
      );
    });
    return h("div", { class: "panels" }, ...elements);
  };
  const everything = h("a", { href: href(`/run/${ids.join()}`) }, "All charts");
  return [
    panels(false),
    h(
      "h2",
      { class: "overlay" },
      `The latest of each side, overlaid: ${page.subtitle}`,
      everything,
    ),
    panels(true),
  ];
}

export async function comparePage(signal: AbortSignal): Promise<Node[]> {
  const runs = await get<Run[]>("runs", undefined, signal);
  const content =
    setting("a") && setting("b")
      ? await sections(signal).catch((cause: unknown) => [failureNotice(cause)])
      : [notice("empty", "Name two runs or groups of runs, or pick two in the list of runs.")];
  document.title = "Compare · runsilo";
  return [h("h1", {}, "Compare"), form(runs), ...content];
}
