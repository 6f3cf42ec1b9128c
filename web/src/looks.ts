// Gives each series a number that picks its colour and symbol, the same in every panel and view.
import { get, ofRuns, type Reply, type Run } from "./api";
import type { TableData } from "./charts/table";

export type LookOf = (name: string) => number;

export class Looks {
  /** Settles once the runs' names are known, or cannot be. */
  ready: Promise<void> = Promise.resolve();
  private readonly kinds = new Map<string, Map<string, number>>();

  /** A name that is known already keeps its number, however a live run grows. */
  learn(runs: Run[], signal: AbortSignal): void {
    const asked = ofRuns(runs.map((run) => run.id));
    asked.set("view", "table");
    asked.set("limit", "10000");
    this.ready = get<Reply<TableData>>("query/run.looks", asked, signal).then(
      (reply) => {
        for (const row of reply.parts.flatMap((part) => part.data.rows)) {
          const [kind, name, look] = row as [string, string, number];
          const known = this.kinds.get(kind) ?? new Map<string, number>();
          if (!known.has(name)) {
            this.kinds.set(kind, known.set(name, kind === "phase" ? look : known.size));
          }
        }
      },
      () => {},
    );
  }

  ofKind(kind: string): LookOf {
    return this.numbering(this.kinds.get(kind), []);
  }

  /**
   * For the series of one chart, which are taken to be of the kind that has most of them. `names`
   * must be the same whatever is in view.
   */
  among(names: string[]): LookOf {
    const matches = (known: Map<string, number>): number =>
      names.filter((name) => known.has(name)).length;
    const [best] = [...this.kinds.values()].sort((a, b) => matches(b) - matches(a));
    return this.numbering(best && 2 * matches(best) >= names.length ? best : undefined, names);
  }

  private numbering(known: Map<string, number> | undefined, names: string[]): LookOf {
    const first = known ? Math.max(...known.values()) + 1 : 0;
    const others = names.filter((name) => !known?.has(name));
    return (name) => {
      if (!known?.has(name) && !others.includes(name)) {
        others.push(name);
      }
      return known?.get(name) ?? first + others.indexOf(name);
    };
  }
}
