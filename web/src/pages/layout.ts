// The panels that dashboards list, as elements.
import {
  type Dashboard,
  getDashboards,
  getQueries,
  type PanelEntry,
  type Query,
  type Run,
} from "../api";
import { h, notice } from "../dom";

export interface Catalog {
  queries: Query[];
  dashboards: Dashboard[];
}

export async function getCatalog(): Promise<Catalog> {
  const [queries, dashboards] = await Promise.all([getQueries(), getDashboards()]);
  return { queries, dashboards };
}

/** Nothing if its file has a mistake. */
export function queryNamed({ queries }: Catalog, name: string): Query | undefined {
  return queries.find((query) => query.name === name && !query.error);
}

export function canFill(query: Query, runs: Run[]): boolean {
  return (
    query.entities.length === 0 ||
    runs.some((run) => query.entities.every((each) => run.details?.entities.includes(each)))
  );
}

export function isForRuns({ systems }: Dashboard, runs: Run[]): boolean {
  return systems.length === 0 || runs.some((run) => systems.includes(run.system.toLowerCase()));
}

/** Those of a page other than a run's, such as `compare` or `task`, from the top. */
export function entriesOfPage({ dashboards }: Catalog, page: string, runs: Run[]): PanelEntry[] {
  return dashboards
    .filter((each) => each.page === page && isForRuns(each, runs))
    .flatMap(({ panels }) => panels);
}

/** An element for each entry, which for one with a mistake says what that is. */
export function panelsOf(
  catalog: Catalog,
  entries: PanelEntry[],
  make: (query: Query, params: Record<string, string>) => HTMLElement | false,
): HTMLElement[] {
  return entries.flatMap((entry) => {
    const query = catalog.queries.find(({ name }) => name === entry.query);
    const mistake = entry.error ?? query?.error;
    if (!query || mistake) {
      return h(
        "section",
        { class: "panel" },
        notice("error", mistake ?? `There is no query named ${entry.query}.`),
      );
    }
    return make(query, entry.params) || [];
  });
}
