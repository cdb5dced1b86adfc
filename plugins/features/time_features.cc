// Features of what reviews say about time.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"
#include "maitre/plugin.h"
#include "maitre/time_phrases.h"
#include "plugins/features/features.h"
#include "plugins/features/term_extractor.h"

namespace maitre::plugins {
namespace {

namespace phrases = sdk::time_phrases;
namespace statement = phrases::statement;
using phrases::kDayStart;
using phrases::kPeriods;
using phrases::Sense;

constexpr std::array<const char*, 7> kDayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                  "Friday", "Saturday", "Sunday"};
constexpr std::array<const char*, kPeriods> kPeriodNames = {
    "breakfast", "brunch",  "lunch", "dinner", "morning",
    "afternoon", "evening", "night", "late",   "early"};

// Such as "closed on Monday".
std::string StatementName(int number) {
  namespace s = statement;
  if (number < s::kOpenOn) {
    constexpr const char* kVerbs[] = {"opens at ", "closes at ", "visit at "};
    return kVerbs[number / 24] + phrases::ClockName(number % 24);
  }
  if (number < s::kOpenFor) {
    constexpr const char* kStates[] = {"open", "closed", "visit"};
    const int run = (number - s::kOpenOn) / 7;
    return absl::StrCat(run < 3 ? kStates[run] : kPeriodNames[run - 3], " on ",
                        kDayNames[(number - s::kOpenOn) % 7]);
  }
  if (number < s::kAlwaysOpen) {
    constexpr const char* kStates[] = {"open: ", "closed: ", "only: "};
    return absl::StrCat(kStates[(number - s::kOpenFor) / kPeriods],
                        kPeriodNames[(number - s::kOpenFor) % kPeriods]);
  }
  return "open 24 hours";
}

class TimePairs : public TermExtractor {
 public:
  static sdk::Description Describe() {
    return {
        .name = "time_pairs",
        .kind = MAITRE_EXTRACTOR,
        .help = "Counts pairs of a word about time (a day, a meal, 9pm, open) and a stem near it.",
        .parameters = Parameters({sdk::Integer(
            "reach", "3", 1, 20, "The number of words on each side that count as near.")}),
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  explicit TimePairs(const sdk::Settings& settings)
      : TermExtractor(settings, /*stems=*/true), reach_(settings.Integer("reach")) {}

 private:
  Reader ReaderFor(const sdk::Call& call) const override {
    const MaitreCorpus& corpus = call.corpus();
    return [this, &corpus, senses = phrases::SensesOf(corpus)](const MaitreReview& review,
                                                               TermCounter& counter) {
      const std::span<const uint32_t> tokens = sdk::TokensOf(review);
      for (size_t at = 0; at < tokens.size(); ++at) {
        if (!senses[tokens[at]].is_anchor()) continue;
        const uint32_t anchor = corpus.words[tokens[at]].stem;
        const size_t end = std::min(tokens.size(), at + reach_ + 1);
        for (size_t near = at - std::min(at, reach_); near < end; ++near) {
          if (near != at) counter.Add({anchor, corpus.words[tokens[near]].stem});
        }
      }
    };
  }

  size_t reach_;
};

using StatementCounts = std::array<float, statement::kCount>;

class TimeRules : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "time_rules",
        .kind = MAITRE_EXTRACTOR,
        .help = R"(How many reviews make each statement, such as "closed on Monday".)",
        .abilities = MAITRE_IGNORES_RAW_TEXT,
    };
  }

  void Apply(const sdk::Call& call) const override {
    const std::vector<Sense> senses = phrases::SensesOf(call.corpus());
    std::vector<std::vector<sdk::Entry>> entries(call.rows().size());
    call.ForRanges(entries.size(), [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        const StatementCounts counts = Count(call.corpus(), call.rows()[row], senses);
        for (uint32_t number = 0; number < counts.size(); ++number) {
          if (counts[number] > 0) entries[row].push_back({number, counts[number]});
        }
      }
    });
    call.WriteSparse(entries, statement::kCount);
  }

  std::string ColumnName(uint32_t column) const override { return StatementName(column); }

 private:
  static StatementCounts Count(const MaitreCorpus& corpus, const MaitreRow& row,
                               const std::vector<Sense>& senses) {
    StatementCounts counts = {};
    std::vector<Sense> words;
    std::vector<int> found;
    for (const uint32_t position : sdk::ReviewsOf(row)) {
      const MaitreReview& review = corpus.reviews[position];
      words.resize(review.token_count);
      std::ranges::transform(sdk::TokensOf(review), words.begin(),
                             [&](uint32_t word) { return senses[word]; });
      found.clear();
      for (uint32_t sentence = 0; sentence < review.sentence_count; ++sentence) {
        const std::span<const uint32_t> tokens = sdk::TokensOf(review, sentence);
        phrases::FindStatements({words.data() + (tokens.data() - review.tokens), tokens.size()},
                                found);
      }
      std::ranges::sort(found);
      found.erase(std::unique(found.begin(), found.end()), found.end());
      for (const int number : found) counts[number] += 1;
    }
    return counts;
  }
};

// Turns the counts of time_rules into features of each hour of the week, so that one model can
// serve every hour.
class ByHour : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "by_hour",
        .kind = MAITRE_TRANSFORM,
        .help =
            "Follows time_rules. For each hour of the week, it gives the counts of the statements "
            "about that day and that time of day.",
    };
  }

  void Apply(const sdk::Call& call) const override {
    const MaitreBlock& rules = call.blocks().front();
    if (rules.columns != statement::kCount)
      throw std::invalid_argument("it must follow time_rules");
    const size_t columns = kClues.size() * kWeek;
    const std::span<float> out = call.WriteDense(rules.rows, columns);
    call.ForRanges(rules.rows, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        StatementCounts counts = {};
        sdk::ForEntries(call.blocks(), row,
                        [&](uint32_t number, float count) { counts[number] = count; });
        LayOut(counts, &out[row * columns]);
      }
    });
  }

  std::string ColumnName(uint32_t column) const override {
    return absl::StrCat(kClues[column / kWeek], ", hour ", column % kWeek);
  }

 private:
  static constexpr int kWeek = 168;
  static constexpr std::array kClues = {
      "open 24 hours",   "closed that day",   "open that day",   "visits that day",
      "nights that day", "brunches that day", "share of visits", "opens then",
      "opens by then",   "opens later",       "closes then",     "closes by then",
      "closes later",    "visits then",       "visits by then",  "visits later"};

  // Writes 168 values for each of kClues. They are square roots, as the tenth mention says less
  // than the first.
  static void LayOut(const StatementCounts& counts, float* out) {
    namespace s = statement;
    const auto clue = [&](const auto& value_at) {
      for (int day = 0; day < 7; ++day) {
        for (int hour = 0; hour < 24; ++hour)
          out[(24 * day + kDayStart + hour) % kWeek] = std::sqrt(value_at(day, hour));
      }
      out += kWeek;
    };
    clue([&](int, int) { return counts[s::kAlwaysOpen]; });
    for (const int first :
         {s::kClosedOn, s::kOpenOn, s::kVisitOn, s::kPeriodOn + 7 * phrases::kNight,
          s::kPeriodOn + 7 * phrases::kBrunch}) {
      clue([&](int day, int) { return counts[first + day]; });
    }
    const float usual = std::reduce(&counts[s::kVisitOn], &counts[s::kVisitOn + 7]) / 7;
    clue([&](int day, int) { return (counts[s::kVisitOn + day] + 0.5F) / (usual + 0.5F); });
    for (const int first : {s::kOpensAt, s::kClosesAt, s::kVisitAt}) {
      std::array<float, 24> then;
      std::array<float, 24> so_far;
      std::rotate_copy(&counts[first], &counts[first + kDayStart], &counts[first + 24],
                       then.begin());
      std::partial_sum(then.begin(), then.end(), so_far.begin());
      clue([&](int, int hour) { return then[hour]; });
      clue([&](int, int hour) { return so_far[hour]; });
      clue([&](int, int hour) { return so_far.back() - so_far[hour]; });
    }
  }
};

}  // namespace

const MaitreComponent* ByHourComponent() { return sdk::Export<ByHour>(); }
const MaitreComponent* TimePairsComponent() { return sdk::Export<TimePairs>(); }
const MaitreComponent* TimeRulesComponent() { return sdk::Export<TimeRules>(); }

}  // namespace maitre::plugins
