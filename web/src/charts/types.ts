// The types of chart that are drawn in a frame.
import type { Reply } from "../api";
import { plotErrorBars } from "./errorbars";
import { plotFlame } from "./flame";
import { plotGraph } from "./graph";
import { plotCumulative, plotHistogram } from "./histogram";
import { plotLanes } from "./lanes";
import { plotLines } from "./lines";
import { plotNetwork } from "./network";
import type { Context, Plot } from "./plot";
import { plotPoints } from "./points";
import { plotSpans } from "./spans";
import { plotStack } from "./stack";
import { plotTimeline } from "./timeline";

export const PLOTTERS: Record<string, (reply: Reply<never>, context: Context) => Plot> = {
  line: plotLines,
  step: plotLines,
  scatter: plotPoints,
  bar: plotPoints,
  histogram: plotHistogram,
  cdf: plotCumulative,
  timeline: plotTimeline,
  graph: plotGraph,
  stack: plotStack,
  lanes: plotLanes,
  flame: plotFlame,
  network: plotNetwork,
  spans: plotSpans,
  errorbars: plotErrorBars,
};
