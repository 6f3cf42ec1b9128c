// A task, a worker, a file or a call: the panels that queries/details/ lists for its kind.
import { get, getQueries, getQueriesOfPage, ofRuns, type Run } from "../api";
import { h } from "../dom";
import { label } from "../format";
import { Panel } from "../panel/panel";
import { querySource } from "../panel/source";
import { href } from "../view";
import { canFill, pageOf } from "./run";

export async function entityPage(
  id: string,
  kind: string,
  name: string,
  signal: AbortSignal,
): Promise<Node[]> {
  const [runs, queries, listed] = await Promise.all([
    get<Run[]>("runs", ofRuns([id]), signal),
    getQueries(),
    getQueriesOfPage(kind),
  ]);
  const page = pageOf(runs, signal);
  const panels = listed
    .filter((query) => canFill(query, runs))
    .map((query) => new Panel(query, querySource(query, runs, { name }), page).element);
  const context = kind === "call" && queries.find((query) => query.name === "anomaly_context");
  if (context) {
    const params = context.params.filter((param) => ["call", "method"].includes(param.name));
    const query = { ...context, params, topic: "details" };
    panels.push(new Panel(query, querySource(query, runs, { call: name }), page).element);
  }
  document.title = `${label(kind)} ${name} · ${page.subtitle} · runsilo`;
  return [
    h("p", { class: "facts" }, h("a", { href: href(`/run/${id}`) }, `← ${page.subtitle}`)),
    h("h1", {}, h("span", { class: "faint" }, `${label(kind)} `), name),
    h("div", { class: "panels" }, ...panels),
  ];
}
