// The box in which ranges are typed, in the units of the axes.
import type { Axis, Plot } from "../charts/plot";
import { unitOfAxis } from "../charts/ticks";
import { button, h } from "../dom";
import type { Range } from "../view";

function fields(name: string, axis: Axis, range?: Range): [HTMLElement, () => Range | undefined] {
  const [size, unit] = unitOfAxis(axis, range ?? axis.extent);
  const shown = (value: number): string => String(Number((value / size).toPrecision(7)));
  const inputs = ([0, 1] as const).map((end) =>
    h("input", {
      type: "number",
      step: "any",
      "aria-label": `${name} ${end ? "to" : "from"}`,
      placeholder: shown(axis.extent[end]),
      value: range && shown(range[end]),
    }),
  ) as [HTMLInputElement, HTMLInputElement];

  function read(): Range | undefined {
    const [from, to] = ([0, 1] as const).map((end) =>
      inputs[end].value === "" ? axis.extent[end] : inputs[end].valueAsNumber * size,
    ) as Range;
    inputs[1].setCustomValidity(from < to ? "" : "It must be above the start.");
    return inputs.every((input) => input.value === "") ? undefined : [from, to];
  }

  const row = h(
    "div",
    { class: "range", oninput: read },
    h("b", {}, name),
    inputs[0],
    "to",
    inputs[1],
    h("span", {}, unit),
  );
  return [row, read];
}

export function rangeForm(
  plot: Plot,
  x: Range | undefined,
  y: Range | undefined,
  apply: (x?: Range, y?: Range) => void,
): HTMLFormElement {
  const [xRow, readX] = fields("X", plot.x, x);
  const [yRow, readY] = fields("Y", plot.y, y);
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    apply(readX(), readY());
  };
  return h(
    "form",
    { onsubmit },
    xRow,
    yRow,
    h(
      "div",
      { class: "range" },
      h("button", { class: "primary" }, "Apply"),
      button("Reset", () => apply()),
    ),
  );
}
