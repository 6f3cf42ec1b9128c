// A task, a worker, a file or a call: the panels that queries/details/ lists for its kind.
import { Failure, get, ofRuns, type Query, type Run } from "../api";
import { h } from "../dom";
import { label } from "../format";
import { Page } from "../panel/page";
import { Panel } from "../panel/panel";
import { querySource } from "../panel/source";
import { isExport } from "../snapshot";
import { change, href, markedTasks, zoomAround } from "../view";
import { canFill, entriesOfPage, getCatalog, panelsOf, queryNamed } from "./layout";
import { keepUp } from "./live";
import { lastAddress } from "./run";

interface Facts {
  sent_s?: number | null;
  done_s?: number | null;
}

/** Fails if the run has no such thing. A call's own panels say that. */
async function factsOf(run: Run, kind: string, name: string, signal: AbortSignal): Promise<Facts> {
  if (kind === "call") {
    return {};
  }
  const asked = new URLSearchParams({ run: `id:${run.id}`, format: "json", p: `name=${name}` });
  const [facts] = ["task", "worker", "file"].includes(kind)
    ? await get<Facts[]>(`query/${kind}.facts`, asked, signal)
    : [];
  if (!facts) {
    throw new Failure(`${run.name} has no ${kind} named “${name}”.`, "", undefined, true);
  }
  return facts;
}

/** The page of a task opens with it marked, and the time axis on its life. */
function focusOnTask(name: string, { sent_s, done_s }: Facts, duration = 0): void {
  if (markedTasks().size === 0) {
    const t =
      typeof sent_s === "number" ? zoomAround(sent_s, done_s ?? duration, duration) : undefined;
    change({ mark: [name], t }, true);
  }
}

export async function entityPage(
  id: string,
  kind: string,
  name: string,
  signal: AbortSignal,
  rebuild: () => void,
): Promise<Node[]> {
  const [runs, catalog] = await Promise.all([
    get<Run[]>("runs", ofRuns([id]), signal),
    getCatalog(),
  ]);
  const page = new Page(runs, signal);
  const facts = await factsOf(runs[0] as Run, kind, name, signal);
  if (kind === "task") {
    focusOnTask(name, facts, page.duration);
  }
  const panelOf = (query: Query, params: Record<string, string>): HTMLElement =>
    new Panel(query, querySource(query, runs, params), page, {
      tallest: query.chart.type === "timeline" ? 240 : undefined,
    }).element;
  const panels = panelsOf(catalog, entriesOfPage(catalog, kind, runs), (query, params) => {
    const takesName = query.params.some((param) => param.name === "name");
    const isOutOfTimeline = query.chart.type === "timeline" && facts.sent_s === null;
    return (
      canFill(query, runs) &&
      !isOutOfTimeline &&
      panelOf(query, takesName ? { ...params, name } : params)
    );
  });
  const context = kind === "call" && queryNamed(catalog, "anomaly_context");
  if (context) {
    const params = context.params.filter((param) => ["call", "method"].includes(param.name));
    panels.push(panelOf({ ...context, params }, { call: name }));
  }
  if (!isExport) {
    void keepUp(page, rebuild);
  }
  document.title = `${label(kind)} ${name} · ${page.subtitle} · runsilo`;
  return [
    h(
      "p",
      { class: "facts" },
      h("a", { href: lastAddress.get(id) ?? href(`/run/${id}`) }, `← ${page.subtitle}`),
    ),
    h("h1", {}, h("span", { class: "faint" }, `${label(kind)} `), name),
    h("div", { class: "panels" }, ...panels),
  ];
}
