// Takes the reader from a finding to what shows it.
import type { Evidence } from "../charts/ranked";
import type { Page } from "../panel/page";
import { goTo } from "../place";
import { isExport } from "../snapshot";
import { change, href, zoomAround } from "../view";

function panelOf({ report, params }: Evidence): HTMLElement | undefined {
  const panels = [
    ...document.querySelectorAll<HTMLElement>(`.panel[data-report="${CSS.escape(report)}"]`),
  ];
  const value = params?.split("=")[1];
  return panels.find(({ id }) => id === `${report}-${value}`) ?? panels[0];
}

function isInSight(element: HTMLElement): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight + 80;
}

/** What shows the evidence: its panel on this page, or else a page of its own. */
export function evidenceShower(evidence: Evidence, page: Page): (() => void) | undefined {
  const { from, to, tasks, report, runId } = evidence;
  const t =
    from === undefined || to === undefined ? undefined : zoomAround(from, to, page.duration);
  if (!panelOf(evidence)) {
    return isExport
      ? undefined
      : () => location.assign(href(`/report/${report}`, { run: String(runId) }));
  }
  return () => {
    const panel = panelOf(evidence) as HTMLElement;
    change({ t, mark: tasks, [`${panel.id}.x`]: undefined, [`${panel.id}.y`]: undefined });
    if (!isInSight(panel)) {
      goTo(panel);
    }
    panel.animate({ outline: ["3px solid var(--accent)", "3px solid transparent"] }, 1500);
  };
}
