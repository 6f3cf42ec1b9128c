// The console's result as a panel. Its rows are all here, so this stands in for the server.
import {
  type Chart,
  type Column,
  numberOf,
  postSql,
  type Query,
  type Reply,
  type Row,
} from "../api";
import type { LineData } from "../charts/lines";
import { PAGE_ROWS } from "../charts/table";
import { h, select } from "../dom";
import { format, inOrder, secondsSince1970 } from "../format";
import { Page } from "../panel/page";
import { Panel } from "../panel/panel";
import { change, setting } from "../view";

export interface Result {
  columns: Column[];
  rows: Row[];
  cut: "rows" | "bytes" | null;
}

function chartOf({ columns }: Result): Chart {
  const named = (key: string, among: Column[], otherwise?: Column): string | undefined =>
    (among.find(({ name }) => name === setting(key)) ?? otherwise)?.name;
  const numbers = columns.filter(({ kind }) => kind === "number");
  const y = named("y", numbers, numbers.at(-1));
  return {
    type: y ? (setting("chart") ?? "table") : "table",
    x: named("x", columns, columns[0]),
    y,
    series: named("series", columns),
  };
}

function tableData({ columns, rows }: Result, view: URLSearchParams): unknown {
  const by = columns.findIndex(({ name }) => name === view.get("sort"));
  const sign = view.has("descending") ? -1 : 1;
  const compare = (a: Row, b: Row): number =>
    sign *
    // Integers that differ only past a number's digits are told apart as text.
    ((columns[by]?.kind === "number" && numberOf(a[by] ?? 0) - numberOf(b[by] ?? 0)) ||
      inOrder(format(a[by]), format(b[by])));
  const offset = Number(view.get("offset"));
  return {
    total: rows.length,
    rows: (by < 0 ? rows : rows.toSorted(compare)).slice(offset, offset + PAGE_ROWS),
  };
}

function chartData({ columns, rows }: Result, chart: Chart): unknown {
  const [x, y, series] = [chart.x, chart.y as string, chart.series].map((own) =>
    columns.findIndex(({ name }) => name === own),
  ) as [number, number, number];
  const kind = columns[x]?.kind;
  const hasMarks = chart.type === "scatter" || chart.type === "bar";
  // Lines meet where they have the same text for x.
  const places =
    kind === "text" && !hasMarks ? [...new Set(rows.map((row) => format(row[x])))] : undefined;
  const placeOf = new Map(places?.map((text, i) => [text, i + 1]));
  const xOf = (row: Row, i: number): number => {
    if (kind === "text") {
      return placeOf.get(format(row[x])) ?? i + 1;
    }
    return kind === "time" ? secondsSince1970(String(row[x])) : numberOf(row[x]);
  };
  const placed = rows
    .map((row, i) => ({
      row: row.with(y, row[y] === null ? null : numberOf(row[y])),
      at: xOf(row, i),
    }))
    .filter(({ at }) => Number.isFinite(at));
  const nameOf = (row: Row): string | null =>
    series < 0 || row[series] === null ? null : String(row[series]);
  const counts = { total: rows.length, in_view: placed.length };
  if (hasMarks) {
    return {
      ...counts,
      names: [...new Set(rows.map(nameOf))],
      rows: placed.map(({ row, at }) => [...row, at, 1]),
    };
  }
  const lines = new Map<string | null, LineData["series"][number]>();
  for (const { row, at } of placed.sort((a, b) => a.at - b.at)) {
    const line = lines.get(nameOf(row)) ?? { name: nameOf(row), bins: [] };
    const value = row[y] as number | null;
    line.bins.push([at, at, 1, value, value, value, value]);
    lines.set(line.name, line);
  }
  return { ...counts, bin_width: null, places, series: [...lines.values()] };
}

export function resultElements(sql: string, result: Result, signal: AbortSignal): HTMLElement[] {
  const chart = chartOf(result);
  const query: Query = {
    name: "result",
    topic: "console",
    title: "Result",
    description: "",
    sql,
    entities: [],
    is_per_run: false,
    chart,
    params: [],
    columns: [],
  };
  const load = async (view: URLSearchParams): Promise<Reply> => ({
    columns: result.columns,
    chart,
    parts: [
      {
        run_id: 0,
        run: null,
        data: view.has("view") ? tableData(result, view) : chartData(result, chart),
      },
    ],
  });
  const csv = async (): Promise<string> => (await postSql(sql, undefined, "csv")).text();
  const source = {
    load,
    csv,
    hasAllRows: true,
    cappedAt: result.cut ? result.rows.length : undefined,
  };
  const names = (columns: Column[]): [string, string][] => columns.map(({ name }) => [name, name]);
  const numbers = names(result.columns.filter(({ kind }) => kind === "number"));
  const chooser = (
    title: string,
    key: string,
    options: [string, string][],
    value = "",
  ): HTMLElement =>
    h(
      "label",
      {},
      title,
      select(title, options, value, (chosen) =>
        change({
          [key]: chosen,
          "result.x": undefined,
          "result.y": undefined,
          "result.view": undefined,
        }),
      ),
    );
  const types = (numbers.length > 0 ? ["table", "line", "step", "scatter", "bar"] : ["table"]).map(
    (type): [string, string] => [type, type],
  );
  const axes = [
    chooser("X", "x", names(result.columns), chart.x as string),
    chooser("Y", "y", numbers, chart.y as string),
    chooser("Series", "series", [["", "none"], ...names(result.columns)], chart.series),
  ];
  return [
    h(
      "div",
      { class: "filters" },
      chooser("Show as", "chart", types, chart.type),
      ...(chart.type === "table" ? [] : axes),
    ),
    new Panel(query, source, new Page([], signal, () => "A query")).element,
  ];
}
