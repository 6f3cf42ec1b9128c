// Lets a few panels load at a time, those in sight first. A slow one soon gives up its place.

interface Waiting {
  element: HTMLElement;
  start: () => void;
}

const PLACES = 2;
const PATIENCE_MS = 700;
const waiting: Waiting[] = [];
let taken = 0;

function distanceFromSight({ element }: Waiting): number {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.max(0, top - innerHeight, -bottom);
}

function startNext(): void {
  while (taken < PLACES && waiting.length > 0) {
    waiting.sort((a, b) => distanceFromSight(a) - distanceFromSight(b));
    taken++;
    waiting.shift()?.start();
  }
}

export async function inTurn<T>(
  element: HTMLElement,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  await new Promise<void>((start) => {
    waiting.push({ element, start });
    setTimeout(startNext);
  });
  const result = signal.aborted ? Promise.reject(signal.reason) : work();
  await Promise.race([
    result.catch(() => {}),
    new Promise((wake) => setTimeout(wake, PATIENCE_MS)),
  ]);
  taken--;
  startNext();
  return result;
}
