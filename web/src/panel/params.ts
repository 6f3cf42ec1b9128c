// Controls for a query's own parameters.
import type { Param, Query } from "../api";
import { h, refill, select } from "../dom";
import { format, label } from "../format";
import { heldValues, isExport } from "../snapshot";
import { change } from "../view";
import { paramValue, type Source } from "./source";

/** Those that the page does not set itself. */
export function openParams(query: Query, source: Source): Param[] {
  return query.params.filter(({ name }) => name !== "run_id" && source.fixed?.[name] === undefined);
}

interface ParamControl {
  element: HTMLElement;
  /** Brings it in line with the address, and with the length of the run. */
  show(duration?: number): void;
}

const WORDS: Record<string, string> = { true: "yes", false: "no" };

type Choose = (value: string, isPassing?: boolean) => void;

/**
 * For a moment of the run. Its far end means "the end", which moves while a run is live. If there
 * are `stops`, it gives only those.
 */
function slider(value: () => string, choose: Choose, stops: string[]): ParamControl {
  const shown = h("output");
  const say = (): void => {
    shown.textContent = value() ? format(Number(value()), "seconds") : "the end";
  };
  const input = h("input", { type: "range", min: 0, "aria-label": "Time" });
  input.addEventListener("input", () => {
    const isAtEnd = input.valueAsNumber > Number(input.max) - Number(input.step) / 2;
    const stop = stops[Math.round((input.valueAsNumber / Number(input.max)) * stops.length)];
    choose(isAtEnd ? "" : (stop ?? String(Number(input.valueAsNumber.toPrecision(6)))), true);
    say();
  });
  return {
    element: h("label", { class: "slider" }, "Time", input, shown),
    show(duration = 1) {
      [input.max, input.step] = [String(duration), String(duration / (stops.length || 500))];
      input.value = value() || input.max;
      say();
    },
  };
}

function paramControl(query: Query, param: Param): ParamControl {
  const value = (): string => paramValue(query, param.name) ?? param.default ?? "";
  const choose: Choose = (chosen, isPassing) =>
    change(
      { [`${query.name}.p.${param.name}`]: chosen === param.default ? undefined : chosen },
      isPassing,
    );
  if (param.name === "at_s" && query.is_per_run) {
    return slider(value, choose, heldValues(query.name, param.name));
  }

  const isText = param.type === "text" || param.type === "runs";
  const choices = param.type === "boolean" ? ["true", "false"] : param.choices;
  const control =
    choices.length > 0
      ? select(
          label(param.name),
          [...(param.default ? [] : [""]), ...choices].map((choice) => [
            choice,
            WORDS[choice] ?? choice,
          ]),
          value(),
          choose,
        )
      : h("input", {
          size: isText ? 16 : 6,
          placeholder:
            param.type === "runs"
              ? "glob or tag:K=V"
              : param.is_required || isText
                ? undefined
                : "auto",
          "aria-label": label(param.name),
          onchange: (event: Event) => choose((event.target as HTMLInputElement).value),
        });
  const text = label(param.name) + (param.name.endsWith("_s") ? " (s)" : "");
  let last: string | undefined;
  return {
    element: h("label", { title: param.description }, text, control),
    show() {
      if (value() !== last) {
        last = value();
        control.value = last;
      }
    },
  };
}

/** A panel's row of controls. Each is kept, so that new data takes none out of the reader's hands. */
export class Controls {
  readonly element = h("div", { class: "controls" });
  private readonly params: Param[];
  private readonly own: ParamControl[];

  constructor(
    private readonly query: Query,
    source: Source,
  ) {
    this.params = openParams(query, source).filter(
      ({ name }) => !isExport || heldValues(query.name, name).length > 1,
    );
    this.own = this.params.map((param) => paramControl(query, param));
  }

  get areInUse(): boolean {
    return this.params.some(({ name }) => paramValue(this.query, name) !== undefined);
  }

  draw(ofChart: HTMLElement[], duration?: number): void {
    const all = [...ofChart, ...this.own.map(({ element }) => element)];
    for (const control of this.own) {
      control.show(duration);
    }
    if (all.length !== this.element.children.length || all.some((each) => !each.isConnected)) {
      refill(this.element, ...all);
    }
  }
}
