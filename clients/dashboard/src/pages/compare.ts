import { allEvaluations, results } from "../api";
import { comparison } from "../evaluation/comparison";
import { describe } from "../evaluation/report";
import { href, type Page, remember } from "../route";
import { field, fieldRow, select } from "../ui/fields";
import { Pane } from "../ui/pane";
import { card, empty, heading, link, notice } from "../ui/parts";

export const comparePage: Page = async (visit) => {
  const top = heading("Compare evaluations");
  const all = await allEvaluations();
  const [newest] = all;
  if (!newest || all.length < 2) {
    const advice = [link(href("evaluate"), "Run one"), " with another preset, or run:"];
    return [
      top,
      empty(
        "This takes two evaluations",
        advice,
        "maitre evaluate hours --dataset DATASET --preset text",
      ),
    ];
  }
  const asked = ["a", "b"].flatMap((name) => visit.query.getAll(name));
  const gone = asked.find((id) => !all.some((each) => String(each.id) === id));
  if (gone !== undefined) return [top, notice("bad", `There is no evaluation ${gone}.`)];

  const first = all.find((each) => String(each.id) === visit.query.get("a")) ?? newest;
  const partner = all.find((each) => each !== first && each.task === first.task) ?? first;
  const options = all.map(
    (each) => [String(each.id), `${each.id}. ${describe(each)}, on ${each.dataset}`] as const,
  );
  const result = new Pane();
  const show = () => {
    remember(visit, { a: a.value, b: b.value });
    const get = (id: string) => results.call("GetEvaluation", { id: Number(id) });
    return result.show(async () =>
      comparison(...(await Promise.all([get(a.value), get(b.value)]))),
    );
  };
  const a: HTMLSelectElement = select(options, String(first.id), { change: show });
  const b: HTMLSelectElement = select(options, visit.query.get("b") ?? String(partner.id), {
    change: show,
  });
  await show();
  return [top, card("", fieldRow(field("First", a), field("Second", b))), result.element];
};
