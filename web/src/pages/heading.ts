// What a run is, and what its loading had to say.
import type { Run } from "../api";
import { h, warningList } from "../dom";
import { instant } from "../format";
import { entityHref } from "../view";
import { status, tagsOf } from "./runs";

export function heading(run: Run, isAlone: boolean): HTMLElement {
  const { info = {}, family = [], source } = run.details ?? {};
  const facts = [
    [run.system, info.version ?? info.scheduler_version].filter(Boolean).join(" "),
    info.application,
    run.started_at && instant(run.started_at),
    run.owner,
    source,
  ];
  const own = !isAlone && entityHref("run", run.id, String(run.id));
  const name = own ? h("a", { href: own }, run.name) : run.name;
  const kin = (isAlone ? family : []).map((each) =>
    h(
      "a",
      { href: entityHref("run", each.id, String(each.id)) },
      `${each.id === run.parent_run_id ? "Part of" : "Sub-workflow"} ${each.name}`,
    ),
  );
  return h(
    "div",
    { class: "heading" },
    h(
      isAlone ? "h1" : "h2",
      {},
      name,
      status(run),
      ...tagsOf(run).map((tag) => h("span", { class: "tag" }, tag)),
    ),
    h(
      "p",
      { class: "facts origin", title: source },
      ...facts.map((fact) => fact && h("span", {}, fact)),
    ),
    kin.length > 0 && h("p", { class: "facts kin" }, ...kin),
  );
}

/** A note is first read in the terminal, and may end with an option to load the logs with. */
function withoutOptions(note: string): string {
  return note.replace(/[;,] [^;,]*--[a-z][^;]*$/, "");
}

export function loadingWarnings(runs: Run[]): HTMLElement | false {
  const lines = runs.flatMap((run) =>
    [
      ...(run.state === "incomplete"
        ? ["the log stops short, so this is the run up to there"]
        : []),
      ...Object.values(run.details?.notes ?? {}).map(withoutOptions),
    ].map((text) => (runs.length > 1 ? `in ${run.name}, ${text}` : text)),
  );
  return warningList(lines, "Warnings from loading");
}
