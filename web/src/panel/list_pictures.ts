// The panels that are HTML on the screen, as SVG for a saved picture.
import type { Reply } from "../api";
import { box } from "../charts/plot";
import type { List, Sentence, Share } from "../charts/ranked";
import { layerElement } from "../charts/render";
import { cellText, filledColumns, type TableData } from "../charts/table";
import { svg } from "../dom";
import { headings, wrapped } from "../format";
import { seriesColour, theme } from "../theme";
import { LETTER, LINE, PICTURE_WIDTH, paragraph } from "./picture";

const FIGURE_END = 90;
const TEXT_START = 104;
const BARS_START = 420;
const WIDEST_CELL = 60;
const BOLD = { "font-weight": "bold" };

/** Elements one under another. */
class Sheet {
  private readonly elements: SVGElement[] = [];
  top = 0;

  add(lines: number, ...elements: SVGElement[]): void {
    this.elements.push(...elements);
    this.top += LINE * lines + 5;
  }

  finish(width = PICTURE_WIDTH): SVGSVGElement {
    return svg("svg", { width, height: this.top }, svg("g", { "font-size": 12 }, ...this.elements));
  }
}

function listsPicture<Item extends { figure: string }>(
  lists: List<Item>[],
  add: (sheet: Sheet, item: Item) => void,
): SVGSVGElement {
  const sheet = new Sheet();
  for (const { run, items, note } of lists) {
    if (run) {
      sheet.add(1, ...paragraph([run], 0, sheet.top, BOLD));
    }
    for (const item of items) {
      const figure = paragraph([item.figure], FIGURE_END, sheet.top, {
        ...BOLD,
        "text-anchor": "end",
      });
      add(sheet, item);
      sheet.add(-0.3, ...figure);
    }
    if (note) {
      sheet.add(1, ...paragraph([note], TEXT_START, sheet.top, { fill: theme().faint }));
    }
  }
  return sheet.finish();
}

export function sharesPicture(lists: List<Share>[]): SVGSVGElement {
  const room = PICTURE_WIDTH - BARS_START;
  return listsPicture(lists, (sheet, { name, from, length, isNegative }) => {
    const lines = wrapped(name, Math.floor((BARS_START - TEXT_START) / LETTER) - 1);
    const path = box(BARS_START + from * room, sheet.top + 2, Math.max(1, length * room), 12);
    sheet.add(
      lines.length,
      ...paragraph(lines, TEXT_START, sheet.top),
      layerElement({ path, fill: seriesColour(0), opacity: isNegative ? 0.45 : 1 }),
    );
  });
}

export function sentencesPicture(lists: List<Sentence>[]): SVGSVGElement {
  const linesOf = (text: string): string[] =>
    wrapped(text, Math.floor((PICTURE_WIDTH - TEXT_START) / LETTER));
  return listsPicture(lists, (sheet, { message, nextStep }) => {
    const [said, advised] = [linesOf(message), nextStep ? linesOf(nextStep) : []];
    sheet.add(
      said.length + advised.length,
      ...paragraph(said, TEXT_START, sheet.top),
      ...paragraph(advised, TEXT_START, sheet.top + LINE * said.length, { fill: theme().faint }),
    );
  });
}

function gridPicture(
  rows: string[][],
  isBold: (row: number, column: number) => boolean,
): SVGSVGElement {
  const cells = rows.map((row) => row.map((text) => wrapped(text, WIDEST_CELL)));
  const starts = [0];
  for (const i of (cells[0] ?? []).keys()) {
    const longest = Math.max(...cells.flatMap((row) => row[i] ?? []).map((line) => line.length));
    starts.push((starts[i] ?? 0) + 18 + (LETTER + 0.5) * longest);
  }
  const sheet = new Sheet();
  for (const [at, row] of cells.entries()) {
    const texts = row.flatMap((lines, i) =>
      paragraph(lines, starts[i] ?? 0, sheet.top, isBold(at, i) ? BOLD : {}),
    );
    sheet.add(Math.max(1, ...row.map((lines) => lines.length)), ...texts);
  }
  return sheet.finish(Math.max(500, ...starts));
}

/** The headings, and then the rows. */
function textsOf(reply: Reply<TableData>): string[][] {
  const [shown, names] = [filledColumns(reply), headings(reply.columns)];
  const rows = reply.parts.flatMap((part) =>
    part.data.rows.map((row) => [
      part.run ?? "",
      ...shown.map((at) => cellText(row[at], reply.columns[at] ?? { name: "" })),
    ]),
  );
  return [["Run", ...shown.map((at) => names[at] ?? "")], ...rows].map((row) =>
    row.slice(reply.parts.length > 1 ? 0 : 1),
  );
}

export function tablePicture(reply: Reply<TableData>): SVGSVGElement {
  return gridPicture(textsOf(reply), (row) => row === 0);
}

export function figuresPicture(reply: Reply<TableData>): SVGSVGElement {
  const [names = [], values = []] = textsOf(reply);
  return gridPicture(
    names.map((name, i) => [name, values[i] ?? ""]),
    (_, column) => column === 1,
  );
}
