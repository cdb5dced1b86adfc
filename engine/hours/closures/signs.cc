#include "engine/hours/closures/signs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "maitre/hash.h"
#include "maitre/names.h"
#include "maitre/views.h"
#include "maitre/vocabulary.h"

namespace maitre {
namespace {

// Words whose surroundings may tell of a closure. What each phrase is worth is learned.
constexpr char kCues[] =
    "closed closing closes closure shut shuttered business rip gone longer miss missed replaced "
    "moved defunct vacant lease "
    "cerrado cerrada cerró cerraron cierre existe desaparecido traspaso "
    "fermé fermée fermeture définitivement disparu remplacé "
    "geschlossen schließung dicht existiert umgezogen pleite "
    "chiuso chiusa chiusura fechou fechado gesloten закрыт закрылся";

// These were chosen by cross-validation. Reading three times as many words gains little.
constexpr size_t kWordsRead = 2000;
constexpr size_t kPhraseReach = 3;
constexpr uint32_t kShortReview = 55;  // In words.
// These are added to the squared lengths of the stems' and the phrases' vectors, so that a few
// words stay small.
constexpr float kStemSlack = 300;
constexpr float kPhraseSlack = 300;
// The values of the terms that are no words of a review. Together they took the cross-validated
// recall from 30% to 35%.
constexpr float kNameValue = 0.15;
constexpr float kCategoryValue = 0.12;
constexpr float kPostalCodeValue = 0.15;
constexpr float kSummaryValue = 0.2;

// Stems take the lower half of the columns, and all other terms the upper.
constexpr size_t kHalf = ClosureSigns::kColumns / 2;
uint16_t UpperColumn(uint64_t hash) { return kHalf + hash % kHalf; }

constexpr int64_t kSecondsPerDay = 86400;

const sdk::Vocabulary& Cues() {
  static const sdk::Vocabulary cues = [] {
    sdk::Vocabulary all;
    for (const absl::string_view cue : absl::StrSplit(kCues, ' '))
      all.Add(sdk::Hash({cue.data(), cue.size()}), {});
    return all;
  }();
  return cues;
}

// A review of a row.
struct Dated {
  uint32_t review;  // A position in the corpus.
  std::optional<int64_t> unix_seconds;
};

std::vector<Dated> DatedReviews(const MaitreRow& row, absl::Span<const Review> reviews) {
  std::vector<Dated> dated;
  dated.reserve(row.review_count);
  for (const Review& review : reviews) {
    if (!review.text.empty()) dated.push_back({row.reviews[dated.size()], review.unix_seconds});
  }
  return dated;
}

std::optional<ClosureSigns::Dates> DatesOf(absl::Span<const Review> reviews) {
  std::optional<ClosureSigns::Dates> dates;
  for (const Review& review : reviews) {
    if (!review.unix_seconds) continue;
    const auto day = static_cast<int32_t>(*review.unix_seconds / kSecondsPerDay);
    if (!dates) dates = {day, day};
    dates = {std::min(dates->first, day), std::max(dates->last, day)};
  }
  return dates;
}

// The remarks that report a closure and still stand. A reopening cancels those that are not known
// to be newer, and so does any review that is much newer and reports no closure itself.
std::vector<Remark> StandingReports(absl::Span<const Remark> remarks,
                                    absl::Span<const Dated> reviews) {
  constexpr int64_t kLateReviewSeconds = 180 * kSecondsPerDay;
  std::vector<Remark> reports;
  absl::flat_hash_set<uint32_t> reporting;
  absl::flat_hash_set<uint32_t> reopenings;
  bool firmly_reopened = false;
  std::optional<int64_t> open_since;
  for (const Remark& remark : remarks) {
    if (remark.statement.kind == Statement::kClosedForGood) {
      reports.push_back(remark);
      reporting.insert(remark.review);
    } else if (remark.statement.kind == Statement::kReopened) {
      reopenings.insert(remark.review);
      firmly_reopened = firmly_reopened || remark.statement.grade == Statement::kFirm;
      open_since = std::max(open_since, remark.unix_seconds);
    }
  }
  for (const Dated& each : reviews) {
    if (each.unix_seconds && !reporting.contains(each.review))
      open_since = std::max(open_since, {*each.unix_seconds - kLateReviewSeconds});
  }
  std::erase_if(reports, [&](const Remark& report) {
    return reopenings.contains(report.review) ||
           (report.unix_seconds ? open_since > report.unix_seconds : firmly_reopened);
  });
  return reports;
}

// The sentences of a restaurant's reviews, less those that are known to mean something else than a
// closure. "They are closed on Mondays" has the words of one, and so has a cancelled report.
class Sentences {
 public:
  // Both spans are in the order of their reviews. The arguments must outlive it.
  Sentences(const MaitreCorpus& corpus, absl::Span<const Remark> remarks,
            absl::Span<const Remark> reports)
      : corpus_(corpus), remarks_(remarks), reports_(reports) {}

  // Calls visit(tokens) on those of one review.
  template <typename Visit>
  void Of(uint32_t position, const Visit& visit) const {
    const MaitreReview& review = corpus_.reviews[position];
    const auto remarks = std::ranges::equal_range(remarks_, position, {}, &Remark::review);
    const auto reports = std::ranges::equal_range(reports_, position, {}, &Remark::review);
    for (uint32_t sentence = 0; sentence < review.sentence_count; ++sentence) {
      // Visits are read only for evidence, which must not change an answer.
      const auto is_here = [at = review.sentences[sentence].first_byte](const Remark& remark) {
        return remark.statement.grade != Statement::kVisit && remark.first_byte <= at &&
               at < remark.first_byte + remark.bytes;
      };
      if (std::ranges::none_of(remarks, is_here) || std::ranges::any_of(reports, is_here))
        visit(sdk::TokensOf(review, sentence));
    }
  }

 private:
  const MaitreCorpus& corpus_;
  absl::Span<const Remark> remarks_;
  absl::Span<const Remark> reports_;
};

// Each stem counts once, and many together have a length of 1.
void AddStems(const MaitreCorpus& corpus, const Sentences& sentences,
              absl::Span<const Dated> newest_first, std::vector<ClosureSigns::Term>& terms) {
  std::array<uint64_t, kHalf / 64> seen = {};
  size_t read = 0;
  for (size_t i = 0; i < newest_first.size() && read < kWordsRead; ++i) {
    sentences.Of(newest_first[i].review, [&](std::span<const uint32_t> tokens) {
      for (const uint32_t token : tokens.first(std::min(kWordsRead - read, tokens.size()))) {
        const size_t column = corpus.words[token].stem_hash % kHalf;
        seen[column / 64] |= uint64_t{1} << column % 64;
        ++read;
      }
    });
  }
  for (size_t i = 0; i < seen.size(); ++i) {
    for (uint64_t bits = seen[i]; bits != 0; bits &= bits - 1)
      terms.push_back({static_cast<uint16_t>(64 * i + std::countr_zero(bits)), 0});
  }
  const float value = 1 / std::sqrt(terms.size() + kStemSlack);
  for (ClosureSigns::Term& term : terms) term.value = value;
}

// Each column's value is the root of its count.
void AddCounts(std::vector<uint16_t> columns, std::vector<ClosureSigns::Term>& terms) {
  std::ranges::sort(columns);
  const float squared_length = columns.size() + kPhraseSlack;
  for (auto run = columns.begin(); run != columns.end();) {
    const auto end = std::find_if(run, columns.end(), [&](uint16_t each) { return each != *run; });
    terms.push_back({*run, std::sqrt((end - run) / squared_length)});
    run = end;
  }
}

// Adds the restaurant's name, categories and postal code, and its reviews' number and mean stars.
void AddFacts(const MaitreCorpus& corpus, const MaitreRow& row,
              std::vector<ClosureSigns::Term>& terms) {
  enum Fact : uint64_t { kName, kCategory, kPostalCode, kStars, kReviews };
  const auto add = [&](Fact fact, uint64_t which, float value) {
    terms.push_back({UpperColumn(sdk::Combine(fact, which)), value});
  };
  const auto add_text = [&](Fact fact, absl::string_view text, float value) {
    if (!text.empty()) add(fact, sdk::Hash({text.data(), text.size()}), value);
  };
  const auto normal = [](MaitreText text) { return sdk::NormalName(sdk::TextOf(text)); };
  const MaitreRestaurant& restaurant = corpus.restaurants[row.restaurant];
  for (const absl::string_view word : absl::StrSplit(normal(restaurant.name), ' '))
    add_text(kName, word, kNameValue);
  for (size_t i = 0; i < restaurant.category_count; ++i)
    add_text(kCategory, normal(restaurant.categories[i]), kCategoryValue);
  add_text(kPostalCode, normal(restaurant.postal_code), kPostalCodeValue);

  float stars = 0;
  float rated = 0;
  for (const uint32_t review : sdk::ReviewsOf(row)) {
    if (std::isnan(corpus.reviews[review].stars)) continue;
    stars += corpus.reviews[review].stars;
    ++rated;
  }
  if (rated > 0) add(kStars, static_cast<uint64_t>(2 * stars / rated), kSummaryValue);
  add(kReviews, std::bit_width(row.review_count), kSummaryValue);
}

// Adds the columns of the phrases around each cue in a sentence, whose review has this many words.
void AddPhrases(const MaitreCorpus& corpus, absl::Span<const uint8_t> is_cue,
                std::span<const uint32_t> tokens, uint32_t review_words,
                std::vector<uint16_t>& columns) {
  enum Marker : uint64_t { kEdge = 1, kSentenceLength = 2, kReviewLength = 8 };
  // The sentence's two edges count as words, at 0 and at its size plus 1.
  const auto hash_at = [&](size_t place) -> uint64_t {
    return place == 0 || place > tokens.size() ? kEdge : corpus.words[tokens[place - 1]].hash;
  };
  for (size_t at = 1; at <= tokens.size(); ++at) {
    if (is_cue[tokens[at - 1]] == 0) continue;
    const uint64_t cue = hash_at(at);
    const uint64_t sentence_length = std::min<uint64_t>(3, tokens.size() / 4);
    const uint64_t review_length =
        std::min<uint64_t>(3, std::bit_width(2 * review_words / kShortReview));
    columns.insert(
        columns.end(),
        {UpperColumn(cue), UpperColumn(sdk::Combine(cue, kSentenceLength + sentence_length)),
         UpperColumn(sdk::Combine(cue, kReviewLength + review_length))});
    const size_t end = std::min(at + kPhraseReach, tokens.size() + 1);
    for (size_t first = at - std::min(at, kPhraseReach); first < end; ++first)
      columns.push_back(UpperColumn(sdk::Combine(hash_at(first), hash_at(first + 1))));
  }
}

void CountReports(const MaitreCorpus& corpus, absl::Span<const Remark> reports,
                  ClosureSigns& signs) {
  std::optional<uint32_t> last_review;
  for (const Remark& report : reports) {
    if (std::exchange(last_review, report.review) != report.review) {
      ++signs.reports;
      signs.short_reports += corpus.reviews[report.review].token_count < kShortReview;
    }
    if (report.statement.grade == Statement::kFirm)
      signs.reviews_since =
          std::min(signs.reviews_since.value_or(UINT32_MAX), report.reviews_since - 1);
  }
}

}  // namespace

ClosureReader::ClosureReader(const MaitreCorpus& corpus)
    : corpus_(corpus), is_cue_(corpus.word_count) {
  const sdk::Vocabulary& cues = Cues();
  for (size_t word = 0; word < corpus.word_count; ++word)
    is_cue_[word] = cues.ColumnOf(corpus.words[word].hash) != sdk::Vocabulary::kUnknown;
}

ClosureSigns ClosureReader::Read(const MaitreRow& row, absl::Span<const Review> reviews,
                                 absl::Span<const Remark> remarks) const {
  ClosureSigns signs = {.review_count = static_cast<uint32_t>(reviews.size()),
                        .dates = DatesOf(reviews)};
  std::vector<Dated> newest_first = DatedReviews(row, reviews);
  if (signs.dates) std::ranges::stable_sort(newest_first, std::greater(), &Dated::unix_seconds);
  const std::vector<Remark> reports = StandingReports(remarks, newest_first);
  const Sentences sentences(corpus_, remarks, reports);
  AddStems(corpus_, sentences, newest_first, signs.terms);
  std::vector<uint16_t> phrases;
  for (const uint32_t review : sdk::ReviewsOf(row)) {
    sentences.Of(review, [&](std::span<const uint32_t> tokens) {
      AddPhrases(corpus_, is_cue_, tokens, corpus_.reviews[review].token_count, phrases);
    });
  }
  AddCounts(std::move(phrases), signs.terms);
  AddFacts(corpus_, row, signs.terms);
  CountReports(corpus_, reports, signs);
  return signs;
}

}  // namespace maitre
