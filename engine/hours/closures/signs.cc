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
// This is added to the squared length of the phrases' vector, so that a lone phrase stays small.
constexpr float kPhraseSlack = 50;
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

// Each stem counts once, and together they have a length of 1.
void AddStems(const MaitreCorpus& corpus, absl::Span<const Dated> newest_first,
              std::vector<ClosureSigns::Term>& terms) {
  std::array<uint64_t, kHalf / 64> seen = {};
  size_t left = kWordsRead;
  for (size_t i = 0; i < newest_first.size() && left > 0; ++i) {
    const std::span<const uint32_t> tokens = sdk::TokensOf(corpus.reviews[newest_first[i].review]);
    for (const uint32_t token : tokens.first(std::min(left, tokens.size()))) {
      const size_t column = corpus.words[token].stem_hash % kHalf;
      seen[column / 64] |= uint64_t{1} << column % 64;
    }
    left -= std::min(left, tokens.size());
  }
  terms.reserve(kWordsRead - left);
  for (size_t i = 0; i < seen.size(); ++i) {
    for (uint64_t bits = seen[i]; bits != 0; bits &= bits - 1)
      terms.push_back({static_cast<uint16_t>(64 * i + std::countr_zero(bits)), 0});
  }
  const float value = 1 / std::sqrt(static_cast<float>(terms.size()));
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

void CountReports(const MaitreCorpus& corpus, absl::Span<const Remark> remarks,
                  ClosureSigns& signs) {
  // A reopening cancels a report in the same review, and those that are known to be older.
  absl::flat_hash_set<uint32_t> reopenings;
  std::optional<int64_t> reopened;
  for (const Remark& remark : remarks) {
    if (remark.statement.kind != Statement::kReopened) continue;
    reopenings.insert(remark.review);
    reopened = std::max(reopened, remark.unix_seconds);
  }
  const auto is_cancelled = [&](const Remark& report) {
    return reopenings.contains(report.review) ||
           (report.unix_seconds && reopened > report.unix_seconds);
  };
  std::optional<uint32_t> last_review;
  for (const Remark& remark : remarks) {
    if (remark.statement.kind != Statement::kClosedForGood || is_cancelled(remark)) continue;
    if (std::exchange(last_review, remark.review) != remark.review) {
      ++signs.reports;
      signs.short_reports += corpus.reviews[remark.review].token_count < kShortReview;
    }
    if (remark.statement.grade == Statement::kFirm)
      signs.reviews_since =
          std::min(signs.reviews_since.value_or(UINT32_MAX), remark.reviews_since - 1);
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
  AddStems(corpus_, newest_first, signs.terms);
  std::vector<uint16_t> phrases;
  for (const uint32_t review : sdk::ReviewsOf(row)) AddPhrases(corpus_.reviews[review], phrases);
  AddCounts(std::move(phrases), signs.terms);
  AddFacts(corpus_, row, signs.terms);
  CountReports(corpus_, remarks, signs);
  return signs;
}

void ClosureReader::AddPhrases(const MaitreReview& review, std::vector<uint16_t>& columns) const {
  enum Marker : uint64_t { kEdge = 1, kSentenceLength = 2, kReviewLength = 8 };
  const auto is_cue = [this](uint32_t word) { return is_cue_[word] != 0; };
  if (std::ranges::none_of(sdk::TokensOf(review), is_cue)) return;
  const uint64_t review_length =
      std::min<uint64_t>(3, std::bit_width(2 * review.token_count / kShortReview));
  for (uint32_t sentence = 0; sentence < review.sentence_count; ++sentence) {
    const std::span<const uint32_t> tokens = sdk::TokensOf(review, sentence);
    // The sentence's two edges count as words, at 0 and at its size plus 1.
    const auto hash_at = [&](size_t place) -> uint64_t {
      return place == 0 || place > tokens.size() ? kEdge : corpus_.words[tokens[place - 1]].hash;
    };
    for (size_t at = 1; at <= tokens.size(); ++at) {
      if (!is_cue(tokens[at - 1])) continue;
      const uint64_t cue = hash_at(at);
      const uint64_t sentence_length = std::min<uint64_t>(3, tokens.size() / 4);
      columns.insert(
          columns.end(),
          {UpperColumn(cue), UpperColumn(sdk::Combine(cue, kSentenceLength + sentence_length)),
           UpperColumn(sdk::Combine(cue, kReviewLength + review_length))});
      const size_t end = std::min(at + kPhraseReach, tokens.size() + 1);
      for (size_t first = at - std::min(at, kPhraseReach); first < end; ++first)
        columns.push_back(UpperColumn(sdk::Combine(hash_at(first), hash_at(first + 1))));
    }
  }
}

}  // namespace maitre
