// A plot on the screen: hovering, clicking and zooming, by pointer and by keyboard.
import { fill, h } from "../dom";
import { cut } from "../format";
import { theme } from "../theme";
import { change, type Range } from "../view";
import { box, type Mark, type Plot } from "./plot";
import { layerElement, type Rendering, render } from "./render";

export type OnZoom = (x: Range | undefined, y: Range | undefined, isPassing: boolean) => void;

const REACH = 14;
/** A click waits this long for a second, which would make it a double click. */
const DOUBLE_CLICK_MS = 300;
const KEYS =
  "Arrow keys step through the marks, and Enter opens one. Plus and minus zoom, Shift with an arrow pans, and 0 resets.";

function distance({ box: [left, top, right, bottom] }: Mark, x: number, y: number): number {
  return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
}

function sorted(a: number, b: number): Range {
  return a < b ? [a, b] : [b, a];
}

export class Frame {
  readonly element: HTMLElement;
  private readonly canvas = h("div");
  private readonly tip = h("div", { class: "tip", role: "status", hidden: true });
  private drawn?: Rendering;
  private isMap = false;
  private current?: Mark;
  private opening?: ReturnType<typeof setTimeout>;
  private drag?: { x: number; y: number; from: Rendering; pans: boolean; hasMoved: boolean };

  constructor(
    title: string,
    private readonly onZoom: OnZoom,
  ) {
    this.element = h(
      "div",
      {
        class: "frame",
        tabindex: 0,
        role: "application",
        "aria-label": `${title}. ${KEYS}`,
        onpointerdown: (event: PointerEvent) => this.press(event),
        onpointermove: (event: PointerEvent) => this.move(event),
        onpointerup: (event: PointerEvent) => this.release(event),
        onpointercancel: () => this.endDrag(),
        onpointerleave: () => this.point(undefined),
        onblur: () => this.point(undefined),
        ondblclick: () => {
          clearTimeout(this.opening);
          onZoom(undefined, undefined, false);
        },
        onkeydown: (event: KeyboardEvent) => this.key(event),
      },
      this.canvas,
      this.tip,
    );
    this.element.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  show(plot: Plot, width: number, x?: Range, y?: Range): void {
    this.point(undefined);
    this.drawn = render(plot, width, x, y);
    this.isMap = plot.isMap ?? false;
    fill(this.canvas, this.drawn.element);
  }

  private place(event: MouseEvent): [number, number] {
    const bounds = this.element.getBoundingClientRect();
    return [event.clientX - bounds.left, event.clientY - bounds.top];
  }

  private nearest(x: number, y: number): Mark | undefined {
    let [best, least]: [Mark | undefined, number] = [undefined, REACH];
    for (const mark of this.drawn?.marks ?? []) {
      const own = distance(mark, x, y) + (mark.isBackground ? 3 : 0);
      if (own < least) {
        [best, least] = [mark, own];
      }
    }
    return best;
  }

  private point(mark: Mark | undefined, at?: [number, number]): void {
    if (mark !== this.current && this.drawn) {
      const details = mark?.details();
      fill(this.drawn.overlay, ...(details?.layers.map(layerElement) ?? []));
      fill(
        this.tip,
        h(
          "dl",
          {},
          ...(details?.lines.flatMap(([name, value]) => [
            h("dt", {}, cut(name, 60)),
            h("dd", {}, cut(value, 300)),
          ]) ?? []),
        ),
      );
      this.element.classList.toggle("pointing", mark !== undefined);
      this.element.classList.toggle(
        "linked",
        !!(details?.zoom || details?.changes || details?.href),
      );
    }
    this.current = mark;
    this.tip.hidden = mark === undefined;
    if (mark) {
      const [x, y] = at ?? [Math.max(0, mark.box[0]), mark.box[1]];
      const isRight = x > this.element.clientWidth / 2;
      this.tip.style.left = `${isRight ? x - 16 - this.tip.offsetWidth : x + 16}px`;
      this.tip.style.top = `${Math.max(0, Math.min(y + 12, this.element.clientHeight - this.tip.offsetHeight))}px`;
    }
  }

  private open(mark?: Mark): void {
    const details = mark?.details();
    if (details?.changes) {
      change(details.changes);
    } else if (details?.zoom && details.zoom[0] < details.zoom[1]) {
      this.onZoom(details.zoom, undefined, false);
    } else if (details?.href) {
      location.hash = details.href;
    }
  }

  private press(event: PointerEvent): void {
    clearTimeout(this.opening);
    if (event.button === 0 && this.drawn) {
      const [x, y] = this.place(event);
      this.drag = { x, y, from: this.drawn, pans: event.shiftKey, hasMoved: false };
      this.element.setPointerCapture(event.pointerId);
    }
  }

  private move(event: PointerEvent): void {
    const [x, y] = this.place(event);
    const { drag, drawn } = this;
    if (drag && Math.hypot(x - drag.x, y - drag.y) > 4) {
      drag.hasMoved = true;
    }
    if (!drag?.hasMoved || !drawn) {
      this.point(this.nearest(x, y), [x, y]);
    } else if (drag.pans) {
      this.transform(
        drag.from,
        (px) => px + drag.x - x,
        (py) => py + drag.y - y,
      );
    } else {
      const [left, right] = sorted(drag.x, x);
      const [top, bottom] = this.isMap ? sorted(drag.y, y) : [drawn.area[1], drawn.area[3]];
      this.point(undefined);
      fill(
        drawn.overlay,
        layerElement({
          path: box(left, top, right - left, bottom - top),
          fill: theme().faint,
          opacity: 0.25,
        }),
      );
    }
  }

  private endDrag(): void {
    this.drag = undefined;
    this.drawn?.overlay.replaceChildren();
  }

  private release(event: PointerEvent): void {
    const [x, y] = this.place(event);
    const { drag } = this;
    this.endDrag();
    if (drag && !drag.hasMoved) {
      const mark = this.nearest(x, y);
      this.opening = setTimeout(() => this.open(mark), DOUBLE_CLICK_MS);
    } else if (drag && !drag.pans && Math.abs(x - drag.x) > 4) {
      const { from } = drag;
      const ys = sorted(from.y.invert(drag.y), from.y.invert(y + 0.5));
      this.onZoom(
        sorted(from.x.invert(drag.x), from.x.invert(x)),
        this.isMap ? ys : undefined,
        false,
      );
    }
  }

  /** Shows what lies where the area's edges are taken to. */
  private transform(
    from: Rendering,
    across: (px: number) => number,
    down: (py: number) => number,
  ): void {
    const [left, top, right, bottom] = from.area;
    const x = sorted(from.x.invert(across(left)), from.x.invert(across(right)));
    const y = sorted(from.y.invert(down(top)), from.y.invert(down(bottom)));
    if (x[1] - x[0] > 1e-7) {
      this.onZoom(x, this.isMap ? y : undefined, true);
    }
  }

  private scale(factor: number, x: number, y: number): void {
    if (this.drawn) {
      this.transform(
        this.drawn,
        (px) => x + (px - x) * factor,
        (py) => y + (py - y) * factor,
      );
    }
  }

  private wheel(event: WheelEvent): void {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      this.scale(Math.exp(Math.max(-100, Math.min(100, event.deltaY)) / 300), ...this.place(event));
    }
  }

  private key(event: KeyboardEvent): void {
    const { drawn } = this;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const factor = { "+": 0.6, "=": 0.6, "-": 1 / 0.6 }[event.key];
    if (!drawn || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const [left, top, right, bottom] = drawn.area;
    if (step && event.shiftKey) {
      this.transform(
        drawn,
        (px) => px + (step * (right - left)) / 5,
        (py) => py,
      );
    } else if (step) {
      const at = this.current ? drawn.marks.indexOf(this.current) + step : Math.min(0, step);
      this.point(drawn.marks.at(at % drawn.marks.length));
    } else if (factor) {
      this.scale(
        factor,
        this.current?.box[0] ?? (left + right) / 2,
        this.current?.box[1] ?? (top + bottom) / 2,
      );
    } else if (event.key === "0") {
      this.onZoom(undefined, undefined, false);
    } else if (event.key === "Enter") {
      this.open(this.current);
    } else if (event.key === "Escape") {
      this.point(undefined);
    } else {
      return;
    }
    event.preventDefault();
  }
}
