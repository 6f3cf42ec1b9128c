// Rows that are read as a list, each with a bar for its figure: parts of a whole, and sentences.
import { type Cell, isExport, type Reply, type Row } from "../api";
import { button, h } from "../dom";
import { count, format, unitOf } from "../format";
import { href } from "../view";
import { columnNamed } from "./plot";
import type { TableData } from "./table";

const MOST_SHARES = 9;

function reader(reply: Reply): (row: Row, name?: string) => Cell {
  return (row, name) => row[reply.columns.findIndex((column) => column.name === name)] ?? null;
}

function figure(reply: Reply, value: Cell): HTMLElement {
  const column = columnNamed(reply, reply.chart.y);
  const sign = column.name.startsWith("change") && Number(value) > 0 ? "+" : "";
  const text = value === null ? "" : sign + format(value, unitOf(column));
  return h("span", { class: "figure" }, text);
}

function perRun(
  reply: Reply<TableData>,
  most: number,
  item: (row: Row) => HTMLElement,
): (HTMLElement | false)[] {
  return reply.parts.flatMap(({ run, data }) => {
    const rest = data.total - Math.min(most, data.rows.length);
    return [
      reply.parts.length > 1 && h("h4", {}, run),
      h("ol", { class: "ranked" }, ...data.rows.slice(0, most).map(item)),
      rest > 0 && h("p", { class: "note" }, `The table has ${count(rest)} more.`),
    ];
  });
}

export function shares(reply: Reply<TableData>): (HTMLElement | false)[] {
  const cell = reader(reply);
  const sizeOf = (row: Row): number => Number(cell(row, columnNamed(reply, reply.chart.y).name));
  const sizes = reply.parts.flatMap((part) => part.data.rows.map(sizeOf));
  const [low, high] = [Math.min(0, ...sizes), Math.max(0, ...sizes)];
  const percent = (size: number): string => `${(100 * size) / (high - low || 1)}%`;

  return perRun(reply, MOST_SHARES, (row) => {
    const size = sizeOf(row);
    const names = [reply.chart.x ?? []].flat().flatMap((name) => cell(row, name) ?? []);
    const bar = h("i", { class: size < 0 ? "less" : undefined });
    bar.style.marginLeft = percent(Math.min(0, size) - low);
    bar.style.width = percent(Math.abs(size));
    return h(
      "li",
      {},
      figure(reply, size),
      h("span", { class: "name", title: names.join(": ") }, names.join(": ")),
      h("span", { class: "track" }, bar),
    );
  });
}

/** Its panel on this page if it has one, and else a page of its own. */
function reportLink(name: string): HTMLElement | false {
  const own = document.querySelector(`.panel[data-report="${CSS.escape(name)}"]`);
  return own
    ? button(name, () => own.scrollIntoView({ block: "center" }), { class: "link" })
    : !isExport && h("a", { href: href(`/report/${name}`) }, name);
}

export function findings(reply: Reply<TableData>): (HTMLElement | false)[] {
  const cell = reader(reply);
  const isRemark = (row: Row): boolean => ["note", "hint"].includes(String(cell(row, "cause")));
  const lists = perRun(reply, Infinity, (row) => {
    const [next, report] = [cell(row, "next_step"), cell(row, "report")];
    return h(
      "li",
      {},
      isRemark(row)
        ? h("span", { class: "figure note" }, cell(row, "cause") === "hint" ? "Hint" : "")
        : figure(reply, cell(row, columnNamed(reply, reply.chart.y).name)),
      h(
        "div",
        {},
        h("p", {}, format(cell(row, "message"))),
        h(
          "p",
          { class: "note" },
          next !== null && `${next} `,
          report !== null && reportLink(String(report)),
        ),
      ),
    );
  });
  const isQuiet = reply.parts.every(({ data }) => data.rows.every(isRemark));
  return [...lists, isQuiet && h("p", {}, "Nothing stands out.")];
}
