// One bundle is both the dashboard and the code of a saved evaluation, which comes with its data.
import type * as v1 from "maitre/v1";
import { startApp } from "./app";
import { h } from "./dom";
import { report } from "./evaluation/report";

const saved = document.getElementById("evaluation")?.textContent;
if (saved) {
  document.body.append(h("main", { class: "saved" }, report(JSON.parse(saved) as v1.Evaluation)));
} else {
  startApp();
}
