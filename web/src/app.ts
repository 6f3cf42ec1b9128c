// The page's shell, and which page a URL means.
import "./style.css";
import { failureNotice } from "./api";
import { button, closeMenusOutside, fill, h, notice, svg } from "./dom";
import { comparePage, comparison } from "./pages/compare";
import { consolePage } from "./pages/console";
import { entityPage } from "./pages/entity";
import { reportPage } from "./pages/report";
import { runPage } from "./pages/run";
import { runsPage } from "./pages/runs";
import { notePlace, returnToPlace, startKeepingPlace } from "./place";
import { exportedRuns, isExport } from "./snapshot";
import { startTheme } from "./theme";
import { announce, href, path, setting } from "./view";

const PAGES = {
  Runs: "/",
  Compare: "/compare",
  Trend: "/report/trend",
  Scaling: "/report/scaling",
  Hosts: "/report/hosts",
  Requests: "/report/right_size",
  SQL: "/sql",
};

const main = h("main", { tabindex: -1 });
const links = isExport
  ? []
  : Object.entries(PAGES).map(([text, to]) => h("a", { href: href(to) }, text));
let shown: { place: string; leave: AbortController } | undefined;

function build(signal: AbortSignal, rebuild: () => void): Promise<(Node | false)[]> {
  const [, first, ids = "", kind] = path().split("/");
  if (first === "run") {
    return kind
      ? entityPage(ids, kind, setting("name") ?? "", signal, rebuild)
      : runPage(ids.split(","), signal, rebuild);
  }
  if (isExport) {
    return runPage(exportedRuns.split(","), signal, rebuild);
  }
  if (first === "report") {
    return reportPage(ids, signal);
  }
  if (first === "compare") {
    return comparePage(signal);
  }
  return first === "sql" ? consolePage(signal) : runsPage(signal);
}

async function route(keepsPlace = false): Promise<void> {
  const place = `${path()} ${setting("name")} ${setting("run")} ${path() === "/compare" && JSON.stringify(comparison())}`;
  if (place === shown?.place) {
    announce();
    returnToPlace();
    return;
  }
  shown?.leave.abort();
  shown = { place, leave: new AbortController() };
  const { signal } = shown.leave;
  for (const [i, link] of links.entries()) {
    link.setAttribute(
      "aria-current",
      String(i === Math.max(0, Object.values(PAGES).indexOf(path()))),
    );
  }
  document.title = "runsilo";
  if (!keepsPlace) {
    returnToPlace(); // before the page shrinks, which would be taken for the reader's scrolling
    fill(main, notice("loading", "Loading…"));
  }
  const again = (): void => {
    notePlace();
    shown = shown && { ...shown, place: "" };
    void route(true);
  };
  const content = await build(signal, again).catch((cause: unknown) => [
    failureNotice(cause, again),
  ]);
  if (!signal.aborted) {
    fill(main, ...content);
    returnToPlace();
  }
}

// The server has set a cookie by now, and the token must not travel with a copied link.
if (new URLSearchParams(location.search).has("token")) {
  history.replaceState(history.state, "", location.pathname + location.hash);
}

const logo = svg(
  "svg",
  { viewBox: "0 0 16 16", width: 18, height: 18, "aria-hidden": "true" },
  svg("path", { d: "M1 2h9v3H1zM4 6.5h11v3H4zM2 11h7v3H2z" }),
);
document.body.append(
  h(
    "header",
    { class: "top" },
    h("span", { class: "brand" }, logo, "runsilo"),
    h(
      "nav",
      { "aria-label": "Pages" },
      ...links,
      isExport && h("span", { class: "faint" }, "An export, at a fixed resolution"),
    ),
    button("◐", startTheme(announce), {
      "aria-label": "Switch between light and dark",
      title: "Light or dark",
    }),
  ),
  main,
);
addEventListener("click", closeMenusOutside);
addEventListener("hashchange", () => route());
startKeepingPlace();
void route();
