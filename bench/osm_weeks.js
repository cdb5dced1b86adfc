// For each JSON string on standard input, prints the week that the npm package opening_hours gives
// it most often in a year, among those in which it opens: stretches of [from, to, unknown] in minutes
// from Monday 00:00. It prints null for a value that the package refuses. Run it with TZ=UTC.
const OpeningHours = require("opening_hours");

// Holidays and sunsets need a place. Any will do, since few weeks have a holiday.
const place = { lat: "48.8", lon: "9.2", address: { country_code: "de", state: "Baden-Württemberg" } };
const firstMonday = Date.parse("2026-01-05T00:00Z");
const week = 7 * 24 * 3600 * 1000;

function commonestWeek(value) {
  const hours = new OpeningHours(value, place);
  const counts = new Map();
  for (let monday = firstMonday; monday < firstMonday + 51 * week; monday += week) {
    const minute = (date) => Math.floor((date - monday) / 60000);
    const stretches = hours.getOpenIntervals(new Date(monday), new Date(monday + week));
    const text = JSON.stringify(stretches.map(([from, to, unknown]) => [minute(from), minute(to), unknown]));
    if (stretches.length > 0) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "[]";
}

for (const line of require("fs").readFileSync(0, "utf8").trim().split("\n")) {
  try {
    console.log(commonestWeek(JSON.parse(line)));
  } catch {
    console.log("null");
  }
}
