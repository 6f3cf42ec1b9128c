// Rows as a table, and a single row as large figures.
import { type Cell, type Column, isExport, type Reply, type Row } from "../api";
import { button, h } from "../dom";
import { count, format, label, unitOf } from "../format";
import { change, entityHref, setting } from "../view";
import { linkKind } from "./plot";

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

function content(value: Cell | undefined, column: Column, runId: number): Node | string {
  const kind = linkKind(column);
  const text = format(value, unitOf(column));
  if (kind && (runId || kind === "run") && value !== null && !isExport) {
    return h("a", { href: entityHref(kind, runId, String(value)) }, text);
  }
  if (/(outcome|state)$/.test(column.name) && STATES.includes(text)) {
    return badge(text);
  }
  return text.includes("\n") || column.name.endsWith("_tail")
    ? h(value === null ? "span" : "pre", { tabindex: value === null ? undefined : 0 }, text)
    : text;
}

function cell(value: Cell | undefined, column: Column, runId: number): HTMLElement {
  const style = value === null ? "null" : format(value).length > 48 ? "long" : "";
  return h(
    "td",
    {
      class: `${column.kind ?? ""} ${style}`,
      title: typeof value === "number" ? String(value) : undefined,
    },
    content(value, column, runId),
  );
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

export function table(
  reply: Reply<TableData>,
  key: string,
  keepsNames = false,
): (HTMLElement | false)[] {
  const hasRuns = reply.parts.length > 1;
  const most = Math.max(...reply.parts.map((part) => part.data.total));
  const head = reply.columns.map((column) =>
    sortingHeader(
      keepsNames ? column.name : label(column.name),
      column.name,
      `${key}.`,
      column.kind,
      column.description,
    ),
  );
  const rows = reply.parts.flatMap((part) =>
    part.data.rows.map((row) =>
      h(
        "tr",
        {},
        hasRuns && h("td", {}, part.run),
        ...reply.columns.map((column, i) => cell(row[i], column, part.run_id)),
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
          ? "zero"
          : format(value).length > 22
            ? "wide"
            : undefined;
      const shown =
        Number.isInteger(value) && !unitOf(column) && !linkKind(column)
          ? count(value as number)
          : content(value, column, part?.run_id ?? 0);
      return h(
        "div",
        { class: style, title: column.description },
        h("dt", {}, label(column.name)),
        h("dd", {}, shown),
      );
    }),
  );
}
