// The views and functions that a report is built on, shown under the console.
import { get } from "../api";
import { h } from "../dom";

interface Definition {
  name: string;
  path: string;
  sql: string;
}

/** Nothing if the report reads only tables, or no longer exists. */
export async function libraryBehind(
  report: string,
  signal: AbortSignal,
): Promise<HTMLElement | false> {
  const definitions = await get<Definition[]>(`library/${report}`, undefined, signal).catch(
    () => [],
  );
  return (
    definitions.length > 0 &&
    h(
      "section",
      { class: "panel library", "aria-label": "Library" },
      h("h3", {}, `The views and functions behind ${report}`),
      ...definitions.map(({ name, path, sql }) =>
        h(
          "details",
          {},
          h("summary", {}, name, " ", h("span", { class: "faint" }, path)),
          h("pre", {}, sql),
        ),
      ),
    )
  );
}
