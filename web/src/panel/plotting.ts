// Makes a panel's plot from its data and its state.
import type { Reply } from "../api";
import type { Context, Plot } from "../charts/plot";
import { PLOTTERS } from "../charts/types";
import { label } from "../format";
import { markedTasks } from "../view";
import type { Page } from "./page";
import { paramValue } from "./source";
import type { PanelState } from "./state";

export interface Plotted {
  plot: Plot;
  hidden: Set<string>;
}

/** Nothing for a panel that shows rows. */
export function plotOf(
  reply: Reply,
  state: PanelState,
  page: Page,
  width: number,
): Plotted | undefined {
  const plotter = PLOTTERS[state.type];
  if (!plotter || state.hasRows) {
    return undefined;
  }
  const context: Context = {
    hidden: state.hidden([]),
    marked: markedTasks(),
    looks: page.looks,
    xRange: state.range("x"),
    key: state.key,
    width,
    ends: state.isTimed
      ? new Map(page.runs.map((run) => [run.id, run.makespan_s ?? 0]))
      : undefined,
  };
  let plot = plotter(reply as Reply<never>, context);

  // What is hidden at first is known only from the names of the series.
  const hidden = state.hidden(plot.keys.map(({ name }) => name));
  if (hidden.size !== context.hidden.size) {
    plot = plotter(reply as Reply<never>, { ...context, hidden });
  }

  // A parameter named x says what the x axis holds.
  const x = state.query.params.find(({ name }) => name === "x");
  if (x) {
    plot.x.title = label(paramValue(state.query, x.name) ?? x.default ?? x.name);
  }
  if (state.isTimed && page.duration) {
    plot.x.extent = [0, page.duration];
  }
  return { plot, hidden };
}
