// Rows as a table, and a single row as large figures.
import type { Cell, Column, Reply, Row } from "../api";
import { button, h } from "../dom";
import { count, format, headings, unitOf } from "../format";
import { isExport } from "../snapshot";
import { change, markedTasks, setting } from "../view";
import { cellHref, isMarked, linkKind } from "./plot";

export interface TableData {
  total: number;
  rows: Row[];
}

export const PAGE_ROWS = 100;

const STATES = [
  "succeeded",
  "failed",
  "lost",
  "cancelled",
  "unfinished",
  "incomplete",
  "live",
  "held",
];

export function badge(state: string): HTMLElement {
  return h("span", { class: `badge ${STATES.find((each) => each === state) ?? ""}` }, state);
}

/** The text of a cell. The console shows numbers as they are, without rounding. */
export function cellText(value: Cell | undefined, column: Column, isExact = false): string {
  return isExact && typeof value === "number" && !unitOf(column)
    ? String(value)
    : format(value, unitOf(column));
}

function content(
  columns: Column[],
  row: Row,
  at: number,
  runId: number,
  isExact = false,
): Node | string {
  const [value, column = { name: "" }] = [row[at], columns[at]];
  const text = cellText(value, column, isExact);
  const href = cellHref(columns, row, at, runId);
  if (href) {
    return h("a", { href }, text);
  }
  if (/(outcome|state)$/.test(column.name) && STATES.includes(text)) {
    return badge(text);
  }
  return value !== null && (text.includes("\n") || column.name.endsWith("_tail"))
    ? h("pre", { tabindex: 0 }, text)
    : text;
}

function cell(
  columns: Column[],
  row: Row,
  at: number,
  runId: number,
  isExact: boolean,
): HTMLElement {
  const value = row[at];
  const style = value === null ? "null" : format(value).length > 48 ? "long" : "";
  return h(
    "td",
    {
      class: `${columns[at]?.kind ?? ""} ${style}`,
      title: typeof value === "number" ? String(value) : undefined,
    },
    content(columns, row, at, runId, isExact),
  );
}

/** The places of the columns to show. One with no value in any row of the report is left out. */
export function filledColumns(reply: Reply<TableData>): number[] {
  const rows = reply.parts.flatMap((part) => part.data.rows);
  const isWhole = reply.parts.every(({ data }) => data.rows.length === data.total);
  return [...reply.columns.keys()].filter((at) => !isWhole || rows.some((row) => row[at] !== null));
}

export function sortingHeader(
  text: string,
  name: string,
  key: string,
  kind = "",
  title?: string,
): HTMLElement {
  const isSorted = setting(`${key}sort`) === name;
  const isDown = isSorted && setting(`${key}descending`) !== undefined;
  const sort = (): void =>
    change({
      [`${key}sort`]: name,
      [`${key}descending`]: isSorted && !isDown ? "1" : undefined,
      [`${key}offset`]: undefined,
    });
  return h(
    "th",
    {
      scope: "col",
      class: kind,
      title,
      "aria-sort": isSorted ? (isDown ? "descending" : "ascending") : undefined,
    },
    isExport ? text : button(`${text}${isSorted ? (isDown ? " ▼" : " ▲") : ""}`, sort),
  );
}

export function pager(key: string, rows: number, noun: string): HTMLElement | false {
  const offset = Number(setting(`${key}offset`) ?? 0);
  const go = (to: number) => (): void =>
    change({ [`${key}offset`]: to > 0 ? String(to) : undefined });
  return (
    (rows > PAGE_ROWS || offset > 0) &&
    h(
      "div",
      { class: "pager" },
      `${count(offset + 1)} to ${count(Math.min(rows, offset + PAGE_ROWS))} of ${count(rows, noun)}`,
      button("Previous", go(offset - PAGE_ROWS), { disabled: offset === 0 }),
      button("Next", go(offset + PAGE_ROWS), { disabled: offset + PAGE_ROWS >= rows || isExport }),
    )
  );
}

/** For the console, `isVerbatim` keeps every column, with its own name and all its digits. */
export function table(
  reply: Reply<TableData>,
  key: string,
  isVerbatim = false,
): (HTMLElement | false)[] {
  const { columns } = reply;
  const hasRuns = reply.parts.length > 1;
  const most = Math.max(...reply.parts.map((part) => part.data.total));
  const shown = isVerbatim ? [...columns.keys()] : filledColumns(reply);
  const names = isVerbatim ? columns.map(({ name }) => name) : headings(columns);
  const marked = markedTasks();
  const head = shown.map((at) =>
    sortingHeader(
      names[at] ?? "",
      columns[at]?.name ?? "",
      `${key}.`,
      columns[at]?.kind,
      columns[at]?.description,
    ),
  );
  const rows = reply.parts.flatMap((part) =>
    part.data.rows.map((row) =>
      h(
        "tr",
        { class: isMarked(columns, row, marked) && "marked" },
        hasRuns && h("td", {}, part.run),
        ...shown.map((at) => cell(columns, row, at, part.run_id, isVerbatim)),
      ),
    ),
  );
  return [
    h(
      "div",
      { class: "scroller", tabindex: 0 },
      h(
        "table",
        {},
        h("thead", {}, h("tr", {}, hasRuns && h("th", {}, "Run"), ...head)),
        h("tbody", {}, ...rows),
      ),
    ),
    pager(`${key}.`, most, "row"),
  ];
}

export function figures(reply: Reply<TableData>): HTMLElement {
  const [part] = reply.parts;
  const row = part?.data.rows[0] ?? [];
  const names = headings(reply.columns);
  return h(
    "dl",
    { class: "figures" },
    ...reply.columns.map((column, i) => {
      const value = row[i];
      const isBad =
        /failed|lost|unfinished|skipped/.test(column.name) &&
        typeof value === "number" &&
        value > 0;
      const style = isBad
        ? "bad"
        : value === 0 || value === null
          ? `zero ${value === null ? "null" : ""}`
          : format(value).length > 22
            ? "wide"
            : undefined;
      const shown =
        Number.isInteger(value) && !unitOf(column) && !linkKind(column)
          ? count(value as number)
          : content(reply.columns, row, i, part?.run_id ?? 0);
      return h(
        "div",
        { class: style, title: column.description },
        h("dt", {}, names[i]),
        h("dd", {}, shown),
      );
    }),
  );
}
