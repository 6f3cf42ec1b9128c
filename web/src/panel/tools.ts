// The buttons in a panel's corner.
import type { Plot } from "../charts/plot";
import { isTooLargeToRead } from "../charts/render";
import { button, h, menu, refill } from "../dom";
import { isExport } from "../snapshot";
import { rangeForm } from "./ranges";
import type { PanelState } from "./state";

export interface Offer {
  plot?: Plot;
  width: number;
  /** What each entry of the menu Export does, by its label. */
  saves: Record<string, () => void>;
  sqlHref?: string;
  canWiden?: boolean;
}

export class Tools {
  readonly element = h("div", { class: "tools" });

  constructor(private readonly state: PanelState) {}

  private closeMenus(): void {
    for (const each of this.element.querySelectorAll("details")) {
      each.open = false;
    }
  }

  private zooming({ plot, width }: Offer): (HTMLElement | false)[] {
    const { state } = this;
    const [x, y] = [state.range("x"), state.range("y")];
    if (!plot) {
      return [];
    }
    const form = rangeForm(plot, x, y, (...typed) => {
      this.closeMenus();
      state.zoom(...typed);
    });
    return [
      !!(x || y) && button("Reset zoom", () => state.zoom(), { class: "reset" }),
      isTooLargeToRead(plot, width) &&
        button("Whole graph", () => state.zoom(plot.x.extent, plot.y.extent)),
      !plot.isMap && menu("Range", form),
    ];
  }

  private switches({ canWiden }: Offer): (HTMLElement | false)[] {
    const { state } = this;
    const flip =
      (name: string, value = "1") =>
      (): void =>
        state.set({ [name]: state.own(name) ? undefined : value, offset: undefined });
    return [
      state.isDistribution &&
        !state.hasRows &&
        button(state.type === "cdf" ? "Histogram" : "CDF", flip("as")),
      !!canWiden && button(state.own("wide") ? "Shrink" : "Enlarge", flip("wide")),
      !["table", "figures"].includes(state.type) &&
        button(state.isSwitchedToTable ? "Chart" : "Table", flip("view", "table"), {
          "aria-label": "Switch between chart and table",
        }),
    ];
  }

  draw(offer: Offer): void {
    // New data must not close a menu that someone is using.
    if (this.element.querySelector("details[open]")) {
      return;
    }
    const saves = Object.entries(offer.saves).map(([text, save]) =>
      button(text, () => {
        this.closeMenus();
        save();
      }),
    );
    refill(
      this.element,
      ...this.zooming(offer),
      ...this.switches(offer),
      saves.length > 0 && menu("Export", ...saves),
      offer.sqlHref &&
        !isExport &&
        h(
          "a",
          { href: offer.sqlHref, title: `Open ${this.state.query.name} in the console` },
          "SQL",
        ),
    );
  }
}
