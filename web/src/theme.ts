// Charts carry their colours themselves, so that they keep them when exported. The series' are
// Okabe and Ito's, which stay apart in every kind of colour blindness.

export interface Theme {
  paper: string;
  ink: string;
  faint: string;
  grid: string;
  band: string;
  bad: string;
  series: string[];
}

const LIGHT: Theme = {
  paper: "#ffffff",
  ink: "#1b2330",
  faint: "#5b6676",
  grid: "#e6e9ee",
  band: "#eef1f5",
  bad: "#d55e00",
  series: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6b5b95", "#b8a800", "#4d5666"],
};

const DARK: Theme = {
  paper: "#171c24",
  ink: "#e4e8ee",
  faint: "#9aa5b4",
  grid: "#29303c",
  band: "#242b37",
  bad: "#ff7f3f",
  series: ["#3d9be0", "#e6a820", "#1fb88d", "#d98cb8", "#9bd7f7", "#a294d6", "#f0e442", "#aab3c0"],
};

const preference = matchMedia("(prefers-color-scheme: dark)");
let chosen: string | null = null;

// A file that is opened from disk may be denied storage.
try {
  chosen = localStorage.getItem("theme");
} catch {}

function isDark(): boolean {
  return chosen ? chosen === "dark" : preference.matches;
}

export function theme(): Theme {
  return isDark() ? DARK : LIGHT;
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
