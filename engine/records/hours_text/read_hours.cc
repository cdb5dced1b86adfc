#include "engine/records/hours_text/read_hours.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "api/quoted.h"
#include "base/status.h"
#include "engine/records/hours_text/ordinary_week.h"

namespace maitre {
namespace hours_text {
namespace {

using FoldedTexts = absl::InlinedVector<FoldedText, Week::kDays>;

// All the texts of a week, as tokens of one language.
struct Wording {
  Wording(const FoldedTexts& folded, const Vocabulary* language) {
    texts.reserve(folded.size());
    for (const FoldedText& text : folded) {
      const Tokens& tokens = texts.emplace_back(text, language);
      other_words.insert(other_words.end(), tokens.other_words().begin(),
                         tokens.other_words().end());
      words_of_language += tokens.words_of_language();
    }
  }

  // The lower, the better the language fits.
  std::pair<size_t, int> misfit() const { return {other_words.size(), -words_of_language}; }

  absl::InlinedVector<Tokens, Week::kDays> texts;
  std::vector<absl::string_view> other_words;
  int words_of_language = 0;
};

WrittenHours Describe(const Rules& rules, const Outcome& outcome) {
  WrittenHours hours;
  const OrdinaryWeek& week = outcome.week;
  for (int day = 0; day < Week::kDays; ++day) {
    if (week.unknown[day]) hours.unknown_days.push_back(v1::MONDAY + day);
    if (week.closed[day]) hours.closed_days.push_back(v1::MONDAY + day);
    for (const Shift& shift : week.shifts[day]) {
      v1::Interval& interval = *hours.intervals.Add();
      interval.set_day(static_cast<v1::Day>(v1::MONDAY + day));
      interval.set_opens(FormatClock(shift.opens));
      interval.set_closes(FormatClock(shift.closes));
    }
  }
  hours.never_open = week.closed.all();
  hours.mended_slip = outcome.mended_slip;
  for (const Rule& rule : rules) {
    if (rule.says_more && hours.rules_set_aside++ == 0) {
      hours.first_set_aside = std::string(rule.written);
    }
    if (rule.state == Rule::State::kOpen && (rule.season || rule.days.none())) {
      hours.never_open = false;
    }
    hours.zero_to_zero_monday |= rule.is_list_item && rule.days[0] && rule.times.zero_to_zero;
  }
  return hours;
}

absl::StatusOr<Outcome> Interpret(Wording& wording, Source source, Rules& rules) {
  int entry = 0;
  for (Tokens& tokens : wording.texts) RETURN_IF_ERROR(ReadRules(tokens, source, entry++, rules));
  if (source == Source::kPerson && rules.empty()) {
    return absl::InvalidArgumentError(
        R"(the hours are empty; give them as in "Mo-Fr 11:00-22:00")");
  }
  return OrdinaryWeekOf(rules, source);
}

// The wordings in the languages that know the most words. A short name such as "So" is Sunday in
// German and Saturday in Czech, so one week is never read in two languages besides English.
std::vector<Wording> BestWordings(const FoldedTexts& folded, const Wording& english) {
  std::vector<Wording> best;
  for (const Vocabulary* language : LanguagesWith(english.other_words)) {
    Wording wording(folded, language);
    if (wording.other_words.size() >= english.other_words.size()) continue;
    if (!best.empty() && wording.misfit() < best.front().misfit()) best.clear();
    if (best.empty() || wording.misfit() == best.front().misfit())
      best.push_back(std::move(wording));
  }
  return best;
}

template <typename Texts>
absl::StatusOr<FoldedTexts> FoldAll(const Texts& texts) {
  FoldedTexts folded;
  size_t bytes = 0;
  for (const absl::string_view text : texts) {
    bytes += std::max<size_t>(text.size(), 1);
    if (bytes > kMostHoursBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("hours ", Quoted(text), " pass the limit of ", kMostHoursBytes, " bytes"));
    }
    std::optional<FoldedText> each = Fold(text);
    if (!each) {
      return absl::InvalidArgumentError(
          absl::StrCat("hours ", Quoted(text), " are not UTF-8 text"));
    }
    folded.push_back(*std::move(each));
  }
  return folded;
}

template <typename Texts>
absl::StatusOr<WrittenHours> Read(const Texts& texts, Source source) {
  ASSIGN_OR_RETURN(const FoldedTexts folded, FoldAll(texts));
  Wording english(folded, nullptr);
  std::vector<Wording> others;
  if (!english.other_words.empty()) others = BestWordings(folded, english);

  Rules rules;
  ASSIGN_OR_RETURN(const Outcome outcome,
                   Interpret(others.empty() ? english : others.front(), source, rules));
  for (size_t i = 1; i < others.size(); ++i) {
    Rules other_rules;
    ASSIGN_OR_RETURN(const Outcome other, Interpret(others[i], source, other_rules));
    if (other.week == outcome.week) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("hours ", Quoted(folded.front().written),
                     " name different days in different languages; write the days in full"));
  }
  return Describe(rules, outcome);
}

}  // namespace
}  // namespace hours_text

absl::StatusOr<WrittenHours> ReadHours(absl::string_view text) {
  return hours_text::Read(absl::MakeConstSpan(&text, 1), hours_text::Source::kWeek);
}

absl::StatusOr<WrittenHours> ReadHoursEntries(absl::Span<const std::string> entries) {
  return hours_text::Read(entries, hours_text::Source::kEntry);
}

absl::StatusOr<WrittenHours> ReadTypedHours(absl::string_view text) {
  return hours_text::Read(absl::MakeConstSpan(&text, 1), hours_text::Source::kPerson);
}

absl::StatusOr<WrittenHours> ReadTypedWeek(absl::string_view text) {
  ASSIGN_OR_RETURN(WrittenHours hours, ReadTypedHours(text));
  if (hours.rules_set_aside == 0) return hours;
  return absl::InvalidArgumentError(
      absl::StrCat("hours ", Quoted(hours.first_set_aside),
                   " say more or less than an ordinary week does; give only days and their times "
                   "of opening and closing, with no holidays, dates, open ends or comments"));
}

void SetHours(WrittenHours hours, absl::string_view text, v1::Business& business) {
  *business.mutable_hours() = std::move(hours.intervals);
  business.mutable_unknown_days()->Assign(hours.unknown_days.begin(), hours.unknown_days.end());
  business.set_never_open(hours.never_open);
  business.set_hours_text(hours.rules_set_aside > 0 ? std::string(absl::StripAsciiWhitespace(text))
                                                    : "");
}

}  // namespace maitre
