// One restaurant's reviews, read as the model reads them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "engine/hours/statements/corpus_statements.h"

namespace maitre {

struct DatedText {
  std::string text;
  std::optional<int> day = std::nullopt;  // Days after the epoch.
};

inline Snapshot SnapshotOf(const std::vector<DatedText>& texts) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::string key = absl::StrFormat("%04d", i);
    Review review = {.key = key, .text = texts[i].text};
    if (texts[i].day) review.unix_seconds = int64_t{86400} * *texts[i].day;
    builder.Add(review);
  }
  return std::move(builder).Build();
}

inline std::vector<Remark> RemarksOf(const Snapshot& snapshot, bool visits = false) {
  const Corpus corpus(snapshot, {0});
  return CorpusStatements(snapshot, {0}, corpus, visits).Of(corpus.rows()[0]);
}

// Hours after 24 are of the next morning.
inline DayHours Hours(double opens, double closes) {
  const DayHours::Shift shift = {static_cast<int16_t>(60 * opens),
                                 static_cast<int16_t>(60 * closes)};
  return DayHours(std::array{shift});
}

// The days before `first_day` are closed.
inline WeekHours Daily(double opens, double closes, int first_day = 0) {
  WeekHours week;
  for (int day = 0; day < Week::kDays; ++day)
    week[day] = day < first_day ? DayHours() : Hours(opens, closes);
  return week;
}

}  // namespace maitre
