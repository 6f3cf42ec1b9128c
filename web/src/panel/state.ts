// What a panel shows. All of it is in the URL, under keys that start with the panel's own.
import type { Query } from "../api";
import { PLOTTERS } from "../charts/types";
import { label } from "../format";
import {
  change,
  markedTasks,
  type Range,
  rangeSetting,
  rangeText,
  setting,
  settings,
} from "../view";

type AxisName = "x" | "y";

export class PanelState {
  constructor(
    readonly query: Query,
    readonly key: string,
  ) {}

  own(name: string): string | undefined {
    return setting(`${this.key}.${name}`);
  }

  set(values: Record<string, string | string[] | undefined>): void {
    change(
      Object.fromEntries(
        Object.entries(values).map(([name, value]) => [`${this.key}.${name}`, value]),
      ),
    );
  }

  /** A histogram and a cumulative curve are of the same data, and the reader may choose. */
  get type(): string {
    const declared = this.query.chart.type ?? "table";
    return this.isDistribution && this.own("as")
      ? declared === "cdf"
        ? "histogram"
        : "cdf"
      : declared;
  }

  get isDistribution(): boolean {
    return this.query.chart.type === "histogram" || this.query.chart.type === "cdf";
  }

  get isSwitchedToTable(): boolean {
    return this.own("view") === "table";
  }

  /** Whether its data is a page of the report's rows. */
  get hasRows(): boolean {
    return !PLOTTERS[this.type] || this.isSwitchedToTable;
  }

  get isTimed(): boolean {
    const { chart, is_per_run } = this.query;
    return (
      is_per_run &&
      (this.type === "timeline" ||
        this.type === "lanes" ||
        chart.x === "time_s" ||
        chart.timed === "true")
    );
  }

  /** Time axes share one range. */
  private rangeKey(axis: AxisName): string {
    return axis === "x" && this.isTimed ? "t" : `${this.key}.${axis}`;
  }

  range(axis: AxisName): Range | undefined {
    return rangeSetting(this.rangeKey(axis));
  }

  zoom(x?: Range, y?: Range, isPassing = false): void {
    change({ [this.rangeKey("x")]: rangeText(x), [this.rangeKey("y")]: rangeText(y) }, isPassing);
  }

  /** The series that are not drawn. Until the reader chooses, those are the chart's `hidden`. */
  hidden(names: string[]): Set<string> {
    const chosen = settings().getAll(`${this.key}.off`);
    const declared = [this.query.chart.hidden ?? []].flat().map(label);
    const isDeclared = (name: string): boolean => declared.includes(name.split(" · ").at(-1) ?? "");
    return new Set(chosen.length > 0 ? chosen : names.filter(isDeclared));
  }

  hide(names: string[]): void {
    const showsAll = names.length === 0 && this.query.chart.hidden !== undefined;
    this.set({ off: showsAll ? [""] : names });
  }

  /** Changes whenever the same data must be drawn anew. */
  get fingerprint(): string {
    const shared = [this.rangeKey("x"), "mark"];
    return JSON.stringify(
      [...settings()].filter(([key]) => key.startsWith(`${this.key}.`) || shared.includes(key)),
    );
  }

  /** The arguments of /api/query that say which part is wanted, and how finely. */
  view(width: number): URLSearchParams {
    const copied = (...names: string[]): [string, string | undefined][] =>
      names.map((name) => [name, this.own(name)]);
    const asJson = (list: string[]): string | undefined =>
      list.length > 0 ? JSON.stringify(list) : undefined;
    let wanted: [string, string | number | undefined][];
    if (this.hasRows) {
      wanted = [["view", "table"], ...copied("offset", "sort", "descending")];
    } else if (this.type === "graph") {
      wanted = [
        ...copied(this.own("path") ? "path" : "group", "offset"),
        ["open", asJson(settings().getAll(`${this.key}.open`))],
      ];
    } else {
      // Bars are placed by name and networks laid out here, so their ranges mean nothing to SQL.
      const x = this.type === "bar" || this.type === "network" ? undefined : this.range("x");
      const y = this.type === "scatter" ? this.range("y") : undefined;
      wanted = Object.entries({
        from: x?.[0],
        to: x?.[1],
        low: y?.[0],
        high: y?.[1],
        width: Math.min(2000, Math.max(1, Math.round(width / 250)) * 250),
        marked: this.type === "timeline" ? asJson([...markedTasks()]) : undefined,
      });
    }
    return new URLSearchParams(
      wanted.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    );
  }
}
