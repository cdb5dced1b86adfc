import type * as v1 from "maitre/v1";
import { learning } from "../api";
import { type Child, fill, h } from "../dom";
import { bytes, elapsed, joined, localTime, modelName, percent, sentenceCase } from "../format";
import { href, type Page } from "../route";
import { failure, Pane } from "../ui/pane";
import {
  badge,
  button,
  card,
  empty,
  heading,
  link,
  startButtons,
  muted,
  type Tone,
} from "../ui/parts";
import { table } from "../ui/table";

// Polling, unlike a stream for each operation, leaves the browser's few connections free.
const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 3000;
const MOST_LISTED = 100;

const TONES: Partial<Record<v1.Operation_State, Tone>> = { SUCCEEDED: "good", FAILED: "bad" };

function purpose({ train, evaluate }: v1.Operation): string {
  const request = train ?? evaluate;
  const study = evaluate?.study && `, study ${evaluate.study}`;
  const verb = !train ? "Evaluate" : train.promoteUnlessWorse ? "Retrain" : "Train";
  return `${verb} ${request?.task.toLowerCase()} on ${request?.dataset}${study ?? ""}`;
}

function outcome({ model, evaluation, error, retraining }: v1.Operation): Child {
  if (model && retraining) {
    const { evaluationId: id, summary } = retraining;
    return [
      link(href("models", modelName(model)), modelName(model)),
      " ",
      badge(
        sentenceCase(retraining.outcome),
        retraining.outcome === "HELD_BACK" ? "bad" : undefined,
      ),
      h("small", {}, summary, " ", id > 0 && link(href("evaluations", id), `Evaluation ${id}`)),
    ];
  }
  if (model) return link(href("models", modelName(model)), modelName(model));
  if (evaluation) return link(href("evaluations", evaluation.id), `Evaluation ${evaluation.id}`);
  return error?.message;
}

/** An operation under way. It is updated in place, so that its button keeps the focus. */
class Progress {
  readonly element: HTMLElement;
  private readonly bar = h("progress", { max: 1, "aria-label": "Progress" });
  private readonly stage = muted();

  constructor(operation: v1.Operation) {
    const errors = new Pane();
    const cancel = async () => void (await learning.call("CancelOperation", { id: operation.id }));
    this.element = h(
      "div",
      { class: "running" },
      h(
        "div",
        {},
        h("strong", {}, `${operation.id}. ${purpose(operation)}`),
        this.bar,
        this.stage,
        errors.element,
      ),
      button("Cancel", () => errors.act(cancel)),
    );
  }

  update({ state, stage, progress, worker, attempt }: v1.Operation): void {
    this.bar.value = progress;
    const doing =
      state === "QUEUED"
        ? "Waiting for a worker"
        : `${sentenceCase(stage || "starting")}: ${percent(progress)}`;
    fill(
      this.stage,
      joined([doing, worker && `on ${worker}`, attempt > 1 && `attempt ${attempt}`]),
    );
  }
}

/**
 * A card of the operations under way, which follows them until `signal` aborts. It calls `changed`
 * at once, and whenever one has started or ended.
 */
export async function runningOperations(
  signal: AbortSignal,
  changed: (all: v1.Operation[]) => unknown,
): Promise<HTMLElement> {
  const list = h("div", { class: "stack" });
  const section = card("Running", list);
  const trouble = h("div", { class: "pane" });
  const running = new Map<number, Progress>();
  let seen: string | undefined;
  const poll = async (): Promise<void> => {
    const { operations } = await learning.call("ListOperations", { pageSize: MOST_LISTED });
    const unfinished = operations.filter((operation) => !operation.done).reverse();
    for (const [id, progress] of running) {
      if (unfinished.some((operation) => operation.id === id)) continue;
      progress.element.remove();
      running.delete(id);
    }
    for (const operation of unfinished) {
      const progress = running.get(operation.id) ?? new Progress(operation);
      if (!running.has(operation.id)) list.append(progress.element);
      running.set(operation.id, progress);
      progress.update(operation);
    }
    section.hidden = running.size === 0;
    const states = operations.map(({ id, done }) => `${id} ${done}`).join();
    if (states !== seen) await changed(operations);
    seen = states;
  };
  const follow = async (): Promise<void> => {
    for (;;) {
      await new Promise((wake) => setTimeout(wake, running.size > 0 ? BUSY_POLL_MS : IDLE_POLL_MS));
      if (signal.aborted) return;
      if (!document.hidden) fill(trouble, await poll().then(() => undefined, failure));
    }
  };
  await poll();
  void follow();
  return h("div", { class: "contents" }, trouble, section);
}

function history(done: v1.Operation[]): HTMLElement {
  return table<v1.Operation>(
    "Finished operations",
    [
      { title: "Operation", cell: (row) => `${row.id}. ${purpose(row)}` },
      { title: "State", cell: (row) => badge(sentenceCase(row.state), TONES[row.state]) },
      { title: "Result", cell: outcome },
      { title: "Time", cell: (row) => elapsed(row.startTime, row.endTime), numeric: true },
      {
        title: "Memory",
        cell: (row) => row.peakMemoryBytes !== "0" && bytes(row.peakMemoryBytes),
        numeric: true,
      },
      { title: "Ended", cell: (row) => localTime(row.endTime), numeric: true },
    ],
    done,
  );
}

export const operationsPage: Page = async ({ signal }) => {
  const finished = h("div", { class: "pane" });
  const running = await runningOperations(signal, (all) => {
    const done = all.filter((operation) => operation.done);
    fill(
      finished,
      all.length === 0 &&
        empty(
          "No operations yet",
          "Each training and evaluation shows here while it runs.",
          "maitre train hours --dataset DATASET",
        ),
      done.length > 0 &&
        card(
          "Finished",
          history(done),
          all.length === MOST_LISTED &&
            muted("For older ones, run ", h("code", {}, "maitre operations"), "."),
        ),
    );
  });
  return [
    heading(
      "Operations",
      "Training and evaluation, which go on when you leave this page.",
      startButtons(),
    ),
    running,
    finished,
  ];
};
