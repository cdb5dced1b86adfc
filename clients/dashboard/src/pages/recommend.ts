import type * as v1 from "maitre/v1";
import { datasets, predictions, type Sparse } from "../api";
import { type Child, h } from "../dom";
import { count, sentenceCase } from "../format";
import { DAYS } from "../hours/days";
import type { Page } from "../route";
import {
  field,
  fieldRow,
  Fields,
  form,
  numberIn,
  submitButton,
  textIn,
  valuesOf,
} from "../ui/fields";
import { datasetOf, Finder, match } from "../ui/finder";
import { Answer, Pane } from "../ui/pane";
import { button, card, disclosure, heading, muted } from "../ui/parts";
import { modelField, modelsOf, nameOf, noModel } from "../ui/serving";
import { type Rate, recommendationList } from "./recommendations";

const SUGGESTED_USERS = 6;
const DEFAULT_TIME = "19:00";

/** Reads "price=$$; wifi=free". The server refuses a part that lacks a name or a value. */
function attributesIn(text: string): v1.RestaurantFilter_Attribute[] {
  const parts = text.split(";").filter((part) => part.trim());
  return parts.map((part) => {
    const [name = "", ...value] = part.split("=");
    return { name: name.trim(), value: value.join("=").trim() };
  });
}

function requestOf(values: URLSearchParams): Sparse<v1.RecommendRequest> {
  const thumbs = (name: string, stars: number) =>
    values.getAll(name).map((businessId) => ({ businessId, stars }));
  const [latitude, longitude, radiusKm] = values.get("near")?.split(",").map(Number) ?? [];
  const day = DAYS.find((each) => each === values.get("day"));
  return {
    model: textIn(values, "model"),
    userId: textIn(values, "user"),
    reviews: [...thumbs("like", 5), ...thumbs("dislike", 1)],
    limit: numberIn(values, "limit"),
    minLikeProbability: numberIn(values, "chance", 0.01),
    reasons: true,
    filter: {
      city: textIn(values, "city"),
      categories: values
        .get("categories")
        ?.split(",")
        .map((name) => name.trim())
        .filter(Boolean),
      attributes: attributesIn(values.get("attributes") ?? ""),
      near: radiusKm === undefined ? undefined : { latitude, longitude, radiusKm },
      onePerChain: values.has("chains"),
      // The server judges closures for a request that names a model of hours.
      hoursModel: values.has("closures") ? "hours" : undefined,
      listedHoursOnly: values.has("listed"),
      openAtLocalTime: day && { day, clock: values.get("time") ?? DEFAULT_TIME },
    },
  };
}

function filters(fields: Fields): Child {
  const number = "\\s*-?\\d+(\\.\\d+)?\\s*";
  const days = DAYS.map((day): [string, string] => [day, sentenceCase(day)]);
  return [
    h("h3", {}, "Filters"),
    fieldRow(
      field("City", fields.input("city")),
      field("Categories", fields.input("categories", { placeholder: "Pizza, Thai" })),
      field("Open on", fields.select("day", [["", "Any day"], ...days])),
      field(
        "At",
        fields.input("time", {
          placeholder: DEFAULT_TIME,
          pattern: "([01]\\d|2[0-3]):[0-5]\\d",
          title: "HH:MM",
        }),
      ),
      field("Least chance (%)", fields.number("chance", { min: 0, max: 100 })),
      field("Most results", fields.number("limit", { min: 1, max: 100, placeholder: 10 })),
    ),
    field("Attributes", fields.input("attributes", { placeholder: "price=$$; wifi=free" })),
    field(
      "Near",
      fields.input("near", {
        placeholder: "Latitude, longitude, km",
        pattern: `${number},${number},${number}`,
        title: "Latitude, longitude, km",
      }),
    ),
    fields.checkbox("chains", "One of each chain"),
    fields.checkbox("listed", "Go by listed hours alone"),
    fields.checkbox(
      "closures",
      "Show the chance of having closed",
      "It needs the model named hours, and is not given when going by listed hours alone.",
    ),
  ];
}

/** Restaurants that the person likes or dislikes, each a part of the form until it is removed. */
class Thumbs {
  readonly element = h("ul", { class: "chips" });
  private readonly chips = new Map<string, HTMLElement>();

  constructor(private readonly removed: () => void) {}

  readonly add: Rate = (restaurant, liked) => {
    const { businessId } = restaurant;
    const remove = button("×", () => {
      chip.remove();
      this.removed();
    });
    remove.setAttribute("aria-label", `Remove ${nameOf(restaurant)}`);
    const chip = h(
      "li",
      { class: liked ? "badge good" : "badge bad" },
      h("input", { type: "hidden", name: liked ? "like" : "dislike", value: businessId }),
      `${liked ? "Likes" : "Dislikes"} ${nameOf(restaurant)}`,
      remove,
    );
    this.chips.get(businessId)?.remove();
    this.chips.set(businessId, chip);
    this.element.append(chip);
  };

  /** Adds those in an address. With no dataset to look in, ids stand for names. */
  async restore(
    query: URLSearchParams,
    dataset: (() => Promise<string>) | undefined,
  ): Promise<void> {
    const liked = query.getAll("like");
    const businessIds = [...liked, ...query.getAll("dislike")];
    if (businessIds.length === 0) return;
    const page =
      dataset && (await datasets.call("ListBusinesses", { dataset: await dataset(), businessIds }));
    for (const businessId of businessIds) {
      const found = page?.businesses.find(({ business }) => business?.businessId === businessId);
      this.add({ businessId, name: found?.business?.name ?? "" }, liked.includes(businessId));
    }
  }
}

function userSuggestions(
  dataset: () => Promise<string>,
  pick: (userId: string) => void,
): HTMLElement {
  const pane = new Pane();
  const load = async () => {
    const { users } = await datasets.call("ListUsers", {
      dataset: await dataset(),
      pageSize: SUGGESTED_USERS,
    });
    if (users.length === 0) return muted("No review names its author.");
    const offer = ({ userId, reviewCount }: v1.User) =>
      match(userId, count(reviewCount, "review"), () => pick(userId));
    return h("ul", { class: "matches" }, users.map(offer));
  };
  const details = disclosure("The most active users", () => pane.element);
  details.addEventListener("toggle", () => details.open && pane.show(load));
  return details;
}

export const recommendPage: Page = async (visit) => {
  const top = heading(
    "Recommend",
    "Where a stored user, or anyone who names a few favourites, will like to eat.",
  );
  const models = await modelsOf("TASTE");
  if (models?.length === 0) return [top, noModel("taste")];

  const fields = new Fields(visit.query);
  const ask = () => question.requestSubmit();
  const dataset = () => datasetOf(valuesOf(question));
  const thumbs = new Thumbs(ask);
  const rate: Rate = (restaurant, liked) => {
    thumbs.add(restaurant, liked);
    ask();
  };
  const result = new Answer(visit, async (values) =>
    recommendationList(
      await predictions.call("Recommend", requestOf(values)),
      rate,
      values.has("closures") && !values.has("listed"),
    ),
  );
  const user = fields.input("user", { placeholder: "None: a newcomer" });
  const pickUser = (userId: string) => {
    user.value = userId;
    ask();
  };
  const question: HTMLFormElement = form(
    result.ask,
    modelField(fields, "taste", models),
    field("User id", user),
    models && userSuggestions(dataset, pickUser),
    models &&
      new Finder("Add a restaurant they like", dataset, (found) => rate(found, true)).element,
    thumbs.element,
    filters(fields),
    submitButton("Recommend"),
  );
  await thumbs.restore(visit.query, models && dataset);
  result.ask(valuesOf(question));
  return [top, h("div", { class: "split" }, card("", question), result.element)];
};
