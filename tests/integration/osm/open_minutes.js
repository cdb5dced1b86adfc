// For each `opening_hours` value on standard input, prints a line of JSON: the stretches in which it
// is open, as minutes from Monday 00:00. Run it with TZ=UTC.
const OpeningHours = require("opening_hours");

const monday = new Date("2024-01-08T00:00Z");
const nextMonday = new Date("2024-01-15T00:00Z");
const minute = (date) => (date - monday) / 60000;

for (const value of require("fs").readFileSync(0, "utf8").trim().split("\n")) {
  const stretches = new OpeningHours(value).getOpenIntervals(monday, nextMonday);
  const open = stretches.filter(([, , unknown]) => !unknown);
  console.log(JSON.stringify(open.map(([from, to]) => [minute(from), minute(to)])));
}
