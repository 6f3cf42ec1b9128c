// Charts carry their colours themselves, so that they keep them when exported. The first
// series' are Okabe and Ito's, which stay apart in every kind of colour blindness.

export interface Theme {
  paper: string;
  ink: string;
  faint: string;
  grid: string;
  band: string;
  bad: string;
  series: string[];
  /** For the ways in which attempts go wrong. None is like the colour of a phase. */
  troubles: string[];
}

const LIGHT: Theme = {
  paper: "#ffffff",
  ink: "#1b2330",
  faint: "#5b6676",
  grid: "#e6e9ee",
  band: "#eef1f5",
  bad: "#d55e00",
  series: [
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#6b5b95",
    "#b8a800",
    "#4d5666",
    "#a8b0bb",
    "#b2182b",
    "#8c510a",
    "#01665e",
    "#7fbc41",
    "#e7298a",
    "#1f3a93",
    "#d8b365",
  ],
  troubles: [
    "#d55e00",
    "#c51b7d",
    "#6a3d9a",
    "#67000d",
    "#f4a3c4",
    "#8c6d31",
    "#bcbd22",
    "#111111",
    "#b39ddb",
    "#ff2222",
    "#ffc8a0",
    "#5f6b00",
  ],
};

const DARK: Theme = {
  paper: "#171c24",
  ink: "#e4e8ee",
  faint: "#9aa5b4",
  grid: "#29303c",
  band: "#242b37",
  bad: "#ff7f3f",
  series: [
    "#3d9be0",
    "#e6a820",
    "#1fb88d",
    "#d98cb8",
    "#9bd7f7",
    "#a294d6",
    "#f0e442",
    "#aab3c0",
    "#66707e",
    "#f0605d",
    "#c08a4a",
    "#5ab4ac",
    "#a6d854",
    "#ff5fa8",
    "#7f93f5",
    "#ead7a0",
  ],
  troubles: [
    "#ff7f3f",
    "#f052b0",
    "#a87ae0",
    "#c23b3b",
    "#ffc2dc",
    "#b08d4a",
    "#d9dc3c",
    "#ffffff",
    "#d5c8f5",
    "#ff2d2d",
    "#ffd2b0",
    "#8fa01e",
  ],
};

const preference = matchMedia("(prefers-color-scheme: dark)");
let chosen: string | null = null;
let isForPaper = false;

// A file that is opened from disk may be denied storage.
try {
  chosen = localStorage.getItem("theme");
} catch {}

function isDark(): boolean {
  return chosen ? chosen === "dark" : preference.matches;
}

export function theme(): Theme {
  return isDark() && !isForPaper ? DARK : LIGHT;
}

/** What is saved goes into papers and slides, so it is drawn on white. */
export function onPaper<T>(draw: () => T): T {
  isForPaper = true;
  try {
    return draw();
  } finally {
    isForPaper = false;
  }
}

export function seriesColour(index: number): string {
  const { series, ink } = theme();
  return series[index % series.length] ?? ink;
}

/** Returns the function that switches it. */
export function startTheme(onSwitch: () => void): () => void {
  const apply = (): void => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    onSwitch();
  };
  preference.addEventListener("change", apply);
  apply();
  return () => {
    chosen = isDark() ? "light" : "dark";
    try {
      localStorage.setItem("theme", chosen);
    } catch {}
    apply();
  };
}
