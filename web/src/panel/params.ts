// Controls for a query's own parameters.
import type { Param, Query } from "../api";
import { h, select } from "../dom";
import { label } from "../format";
import { change } from "../view";
import { paramValue, type Source } from "./source";

/** Those that the page does not set itself. */
export function openParams(query: Query, source: Source): Param[] {
  return query.params.filter(({ name }) => name !== "run_id" && source.fixed?.[name] === undefined);
}

export function paramControl(query: Query, param: Param): HTMLElement {
  const value = paramValue(query, param.name) ?? param.default ?? "";
  const choose = (chosen: string): void =>
    change({ [`${query.name}.p.${param.name}`]: chosen === param.default ? undefined : chosen });
  const choices = param.type === "boolean" ? ["true", "false"] : param.choices;
  const control =
    choices.length > 0
      ? select(
          label(param.name),
          [...(value ? [] : [""]), ...choices].map((choice) => [choice, choice]),
          value,
          choose,
        )
      : h("input", {
          value,
          size: param.type === "text" ? 16 : 6,
          placeholder: param.is_required ? undefined : "auto",
          "aria-label": label(param.name),
          onchange: (event: Event) => choose((event.target as HTMLInputElement).value),
        });
  return h(
    "label",
    { title: param.description },
    label(param.name) + (param.name.endsWith("_s") ? " (s)" : ""),
    control,
  );
}
