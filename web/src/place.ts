// Keeps the reader's place. Panels change their height as they load, so a place is a panel and a
// distance from it. Each entry of the history has its own.

interface Place {
  id: string;
  /** How far below the top of the window that element starts. */
  top: number;
}

const SETTLING_MS = 150;
let following: ResizeObserver | undefined;
let followedTo = { y: 0, height: 0 };
let timer: ReturnType<typeof setTimeout> | undefined;

function panels(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>("main .panel[id]")];
}

function currentPlace(): Place | undefined {
  const first = panels()
    .map((panel) => ({
      id: panel.id,
      top: panel.getBoundingClientRect().top,
      height: panel.offsetHeight,
    }))
    .filter(({ top, height }) => height > 0 && top + height > 60)
    .sort((a, b) => a.top - b.top)[0];
  return scrollY > 0 ? (first ?? { id: "", top: -scrollY }) : undefined;
}

export function notePlace(): void {
  clearTimeout(timer);
  if (!following) {
    history.replaceState({ place: currentPlace() }, "");
  }
}

function stopFollowing(): void {
  following?.disconnect();
  following = undefined;
  document.documentElement.style.overflowAnchor = "";
}

/** Holds a place in sight while the page changes, until the reader takes over. */
function follow(place?: Place): void {
  const goThere = (): void => {
    const start = (place && document.getElementById(place.id)) ?? document.documentElement;
    scrollBy(0, start.getBoundingClientRect().top - (place?.top ?? 0));
    followedTo = { y: scrollY, height: document.body.offsetHeight };
  };
  stopFollowing();
  goThere();
  if (place) {
    // The browser's own anchoring scrolls too, which would be taken for the reader's doing.
    document.documentElement.style.overflowAnchor = "none";
    following = new ResizeObserver(goThere);
    for (const element of [document.body, ...panels()]) {
      following.observe(element, { box: "border-box" });
    }
  }
}

export function returnToPlace(): void {
  clearTimeout(timer);
  follow(history.state?.place);
}

/** Scrolls an element to just under the bar of sections. */
export function goTo(element: HTMLElement): void {
  const place = { id: element.id, top: 56 };
  history.replaceState({ place }, "");
  follow(place);
}

export function startKeepingPlace(): void {
  history.scrollRestoration = "manual";
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, stopFollowing, { capture: true, passive: true });
  }
  for (const type of ["click", "pointerup", "keyup", "pagehide"]) {
    addEventListener(type, notePlace, { capture: true });
  }
  addEventListener("scroll", () => {
    // With no change of height to cause it, this is the reader, perhaps at the scroll bar.
    if (scrollY !== followedTo.y && document.body.offsetHeight === followedTo.height) {
      stopFollowing();
    }
    clearTimeout(timer);
    timer = setTimeout(notePlace, SETTLING_MS);
  });
}
