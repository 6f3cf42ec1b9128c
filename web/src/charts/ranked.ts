// Rows that are read as a list, each with its figure: parts of a whole, and sentences.
import type { Cell, Reply, Row } from "../api";
import { button, h } from "../dom";
import { count, format, unitOf } from "../format";
import { columnNamed } from "./plot";
import type { TableData } from "./table";

const MOST_SHARES = 9;

/** The items of one run. The screen and a saved picture are both drawn from these. */
export interface List<Item> {
  /** Only if there are several. */
  run?: string;
  items: Item[];
  /** What is left out. */
  note?: string;
}

export interface Share {
  figure: string;
  name: string;
  /** Where its bar starts, and its length, as shares of the room. */
  from: number;
  length: number;
  isNegative: boolean;
}

/** Where the evidence for a finding is. */
export interface Evidence {
  runId: number;
  report: string;
  params?: string;
  from?: number;
  to?: number;
  tasks: string[];
}

export interface Sentence {
  figure: string;
  message: string;
  nextStep?: string;
  isRemark: boolean;
  evidence?: Evidence;
}

function reader(reply: Reply): (row: Row, name?: string) => Cell | undefined {
  return (row, name) => row[reply.columns.findIndex((column) => column.name === name)] ?? undefined;
}

function figureOf(reply: Reply, value?: Cell): string {
  const column = columnNamed(reply, reply.chart.y);
  const sign = column.name.startsWith("change") && Number(value) > 0 ? "+" : "";
  // These are estimates or are read at a glance, so three digits are enough.
  return value === undefined
    ? ""
    : sign + format(Number(Number(value).toPrecision(3)), unitOf(column));
}

function listsOf<Item>(
  reply: Reply<TableData>,
  most: number,
  itemOf: (row: Row, runId: number) => Item,
): List<Item>[] {
  return reply.parts.map(({ run, run_id, data }) => {
    const rest = data.total - Math.min(most, data.rows.length);
    return {
      run: (reply.parts.length > 1 && run) || undefined,
      items: data.rows.slice(0, most).map((row) => itemOf(row, run_id)),
      note: rest > 0 ? `And ${count(rest)} more.` : undefined,
    };
  });
}

export function sharesOf(reply: Reply<TableData>): List<Share>[] {
  const cell = reader(reply);
  const sizeOf = (row: Row): number =>
    Number(cell(row, columnNamed(reply, reply.chart.y).name) ?? 0);
  const sizes = reply.parts.flatMap((part) => part.data.rows.map(sizeOf));
  const low = Math.min(0, ...sizes);
  const room = Math.max(0, ...sizes) - low || 1;
  return listsOf(reply, MOST_SHARES, (row) => ({
    figure: figureOf(reply, sizeOf(row)),
    name: [reply.chart.x ?? []]
      .flat()
      .flatMap((name) => cell(row, name) ?? [])
      .join(": "),
    from: (Math.min(0, sizeOf(row)) - low) / room,
    length: Math.abs(sizeOf(row)) / room,
    isNegative: sizeOf(row) < 0,
  }));
}

export function sentencesOf(reply: Reply<TableData>): List<Sentence>[] {
  const cell = reader(reply);
  return listsOf(reply, Infinity, (row, runId) => {
    const [cause, report] = [cell(row, "cause"), cell(row, "report") as string | undefined];
    const isRemark = cause === "note" || cause === "hint";
    return {
      figure: isRemark
        ? cause === "hint"
          ? "Hint"
          : ""
        : figureOf(reply, cell(row, columnNamed(reply, reply.chart.y).name)),
      message: format(cell(row, "message")),
      nextStep: cell(row, "next_step") as string | undefined,
      isRemark,
      evidence:
        report === undefined
          ? undefined
          : {
              runId,
              report,
              params: cell(row, "params") as string | undefined,
              from: cell(row, "from_s") as number | undefined,
              to: cell(row, "to_s") as number | undefined,
              tasks: (cell(row, "tasks") ?? []) as string[],
            },
    };
  });
}

function listElements<Item>(
  lists: List<Item>[],
  element: (item: Item) => HTMLElement,
): HTMLElement[] {
  return lists.flatMap(({ run, items, note }) => [
    ...(run ? [h("h4", {}, run)] : []),
    h("ol", { class: "ranked" }, ...items.map(element)),
    ...(note ? [h("p", { class: "note" }, note)] : []),
  ]);
}

export function shareElements(reply: Reply<TableData>): HTMLElement[] {
  return listElements(sharesOf(reply), ({ figure, name, from, length, isNegative }) => {
    const bar = h("i", { class: isNegative && "less" });
    bar.style.marginLeft = `${100 * from}%`;
    bar.style.width = `${100 * length}%`;
    return h(
      "li",
      {},
      h("span", { class: "figure" }, figure),
      h("span", { class: "name", title: name }, name),
      h("span", { class: "track" }, bar),
    );
  });
}

export function sentenceElements(
  lists: List<Sentence>[],
  show?: (evidence: Evidence) => (() => void) | undefined,
): HTMLElement[] {
  const isQuiet = lists.every(({ items }) => items.every(({ isRemark }) => isRemark));
  const elements = listElements(lists, ({ figure, message, nextStep, isRemark, evidence }) => {
    const onclick = evidence && show?.(evidence);
    return h(
      "li",
      // A click anywhere on it counts, and the button is there for the keyboard and the eye.
      { class: `${isRemark ? "remark" : ""} ${onclick ? "linked" : ""}`, onclick },
      h("span", { class: "figure" }, figure),
      h(
        "div",
        {},
        h("p", {}, message),
        h(
          "p",
          { class: "note" },
          nextStep && `${nextStep} `,
          onclick && button("Show", () => {}, { class: "link" }),
        ),
      ),
    );
  });
  return [...(isQuiet ? [h("p", { class: "quiet" }, "Nothing stands out.")] : []), ...elements];
}
