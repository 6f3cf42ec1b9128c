// A page of its own for a report across runs: its chart, and under that its rows.
import { Failure, getQueries } from "../api";
import { h } from "../dom";
import { Panel } from "../panel/panel";
import { querySource } from "../panel/source";
import { pageOf } from "./run";

export async function reportPage(name: string, signal: AbortSignal): Promise<(Node | false)[]> {
  const query = (await getQueries()).find((each) => each.name === name);
  if (!query || query.error || query.is_per_run) {
    throw new Failure(query?.error ?? `There is no report across runs named ${name}.`);
  }
  const page = { ...pageOf([], signal), subtitle: query.title, duration: undefined };
  const source = querySource(query, []);
  const rows = { ...query, title: "Its rows", description: "", chart: {} };
  const hasChart = (query.chart.type ?? "table") !== "table";
  document.title = `${query.title} · runsilo`;
  return [
    h("h1", {}, query.title),
    h(
      "div",
      { class: "panels stacked" },
      new Panel(query, source, page).element,
      hasChart && new Panel(rows, { ...source, follows: `${name}-rows` }, page).element,
    ),
  ];
}
