// A panel as a file: a picture of what it shows, or its rows.
import type { Reply } from "../api";
import { total } from "../charts/plot";
import { sentencesOf, sharesOf } from "../charts/ranked";
import { render } from "../charts/render";
import type { TableData } from "../charts/table";
import { count } from "../format";
import { isExport } from "../snapshot";
import { onPaper } from "../theme";
import { encode, save } from "./files";
import { hasLegend } from "./legend";
import { figuresPicture, sentencesPicture, sharesPicture, tablePicture } from "./list_pictures";
import type { Page } from "./page";
import { PICTURE_WIDTH, picture } from "./picture";
import { plotOf } from "./plotting";
import type { Source } from "./source";
import type { PanelState } from "./state";

export interface Shown {
  title: string;
  reply: Reply;
  state: PanelState;
  source: Source;
  page: Page;
}

function rowsPicture({ reply, state }: Shown): [SVGSVGElement, string] {
  const rows = reply as Reply<TableData>;
  const type = state.isSwitchedToTable ? "table" : state.type;
  if (type === "shares") {
    return [sharesPicture(sharesOf(rows)), ""];
  }
  if (type === "findings") {
    return [sentencesPicture(sentencesOf(rows)), ""];
  }
  if (type === "figures" && rows.parts.length === 1) {
    return [figuresPicture(rows), ""];
  }
  const [shown, all] = [total(rows, (data) => data.rows.length), total(rows, (data) => data.total)];
  return [tablePicture(rows), shown < all ? `${count(shown)} of ${count(all, "row")}.` : ""];
}

function pictureOf(shown: Shown): SVGSVGElement {
  const { title, reply, state, page } = shown;
  const warnings = [...new Set(reply.parts.flatMap((part) => part.warnings ?? []))];
  const heading = { title, subtitle: page.subtitle, warnings };
  const plotted = plotOf(reply, state, page, PICTURE_WIDTH);
  if (!plotted) {
    const [body, note] = rowsPicture(shown);
    return picture({ ...heading, body, keys: [], note });
  }
  const { plot, hidden } = plotted;
  const keys = plot.keys.filter((key) => !hidden.has(key.name) && (key.fill || key.stroke));
  const body = render(plot, PICTURE_WIDTH, state.range("x"), state.range("y")).element;
  return picture({
    ...heading,
    body,
    keys: hasLegend(reply, plot.keys) ? keys : [],
    note: plot.note,
  });
}

/** The arguments that choose the rows in view. Nothing if that is all of them, or cannot be told. */
function rowsInView({ reply, state }: Shown, hidden: string[]): URLSearchParams | undefined {
  const view = state.view(PICTURE_WIDTH);
  const isPaged =
    state.hasRows &&
    (reply as Reply<TableData>).parts.some(({ data }) => data.rows.length < data.total);
  const hasFilter = !["graph", "flame", "network"].includes(state.type) || state.hasRows;
  const hidesRows =
    hidden.length > 0 && (!!reply.chart.series || ["timeline", "lanes"].includes(state.type));
  if (hidesRows) {
    view.set("without", JSON.stringify(hidden));
  }
  view.set("in_view", "1");
  return hasFilter && (isPaged || hidesRows || view.has("from") || view.has("low"))
    ? view
    : undefined;
}

/** What can be saved, by the labels of a menu. Each gives a promise that fails if the saving does. */
export function savesOf(
  shown: Shown,
  hidden = new Set<string>(),
): Record<string, () => Promise<void>> {
  const { source, state, page } = shown;
  const stem = `${page.subtitle.slice(0, 60)}-${state.key}`;
  const pictures = ["SVG", "PDF", "PNG", "JPG"].map((text) => {
    const kind = text.toLowerCase();
    return [
      text,
      async () =>
        save(
          await encode(
            onPaper(() => pictureOf(shown)),
            kind,
          ),
          stem,
          kind,
        ),
    ];
  });
  const csv = (ending: string, view?: URLSearchParams) => async (): Promise<void> =>
    save(new Blob([await source.csv(view)], { type: "text/csv" }), stem + ending, "csv");
  const inView = !isExport && !source.hasAllRows && rowsInView(shown, [...hidden]);
  return Object.fromEntries([
    ...pictures,
    ...(inView ? [["CSV of the rows in view", csv("-in-view", inView)]] : []),
    source.cappedAt
      ? [
          `CSV of only the first ${count(source.cappedAt, "row")}`,
          csv(`-first-${source.cappedAt}-rows`),
        ]
      : ["CSV of all rows", csv("")],
  ]);
}
