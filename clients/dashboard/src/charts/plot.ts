// The one element that holds a Chart.js chart, and what all charts have in common.
import Chart from "chart.js/auto";
import type { ChartConfiguration, Plugin } from "chart.js";
import { h } from "../dom";

/** Colours from the style sheet, which follow the light or dark scheme. */
export interface Theme {
  text: string;
  muted: string;
  grid: string;
  surface: string;
  /** The colour of the series with this number. Baselines use NEUTRAL. */
  series: (colour: number) => string;
}

export const NEUTRAL = -1;
const COLOURS = 7;

/** The CSS variable with a series' colour. */
function colourVariable(colour: number): string {
  return colour === NEUTRAL ? "--series-neutral" : `--series-${colour % COLOURS}`;
}

type Configure = (theme: Theme) => ChartConfiguration;

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** Creates its chart when it enters the page, and destroys it on leaving. */
export class Plot extends HTMLElement {
  chart?: Chart;
  private readonly canvas: HTMLCanvasElement;

  constructor(
    description: string,
    height: number,
    private readonly configure: Configure,
  ) {
    super();
    this.canvas = h("canvas", { role: "img", "aria-label": description });
    this.style.setProperty("--height", `${height}px`);
  }

  connectedCallback(): void {
    this.append(this.canvas);
    this.draw();
    darkScheme.addEventListener("change", this.draw);
  }

  disconnectedCallback(): void {
    this.chart?.destroy();
    this.chart = undefined;
    darkScheme.removeEventListener("change", this.draw);
  }

  readonly draw = (): void => {
    const style = getComputedStyle(this);
    const read = (name: string) => style.getPropertyValue(name).trim();
    const theme: Theme = {
      text: read("--text"),
      muted: read("--muted"),
      grid: read("--line"),
      surface: read("--surface"),
      series: (colour) => read(colourVariable(colour)),
    };
    Chart.defaults.font.family = style.fontFamily;
    Chart.defaults.color = theme.muted;
    Chart.defaults.borderColor = theme.grid;
    this.chart?.destroy();
    this.chart = new Chart(this.canvas, this.configure(theme));
  };
}

customElements.define("maitre-plot", Plot);

export const COMMON_OPTIONS = { animation: false, maintainAspectRatio: false } as const;

/** A plugin that paints over each visible bar or point. `at` is its tip or centre, in pixels. */
export function overlay(
  paint: (chart: Chart, series: number, index: number, at: { x: number; y: number }) => void,
): Plugin {
  return {
    id: "overlay",
    afterDatasetsDraw(chart) {
      chart.ctx.save();
      chart.ctx.font = `11px ${Chart.defaults.font.family}`;
      for (const meta of chart.getSortedVisibleDatasetMetas()) {
        meta.data.forEach((element, index) => paint(chart, meta.index, index, element));
      }
      chart.ctx.restore();
    },
  };
}

/** Draws an interval between two points that share an x or a y, with a cap at each end. */
export function whisker(
  context: CanvasRenderingContext2D,
  colour: string,
  ...ends: [[number, number], [number, number]]
): void {
  const [capX, capY] = ends[0][1] === ends[1][1] ? [0, 3] : [3, 0];
  context.strokeStyle = colour;
  context.lineWidth = 1;
  context.beginPath();
  for (const [x, y] of ends) context.lineTo(x, y);
  for (const [x, y] of ends) {
    context.moveTo(x - capX, y - capY);
    context.lineTo(x + capX, y + capY);
  }
  context.stroke();
}

/** A mark of a series' colour, for a legend. */
export function swatch(colour: number, dashed = false): HTMLElement {
  const mark = h("span", { class: dashed ? "swatch dashed" : "swatch" });
  mark.style.color = `var(${colourVariable(colour)})`;
  return mark;
}
