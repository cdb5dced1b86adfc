#include "engine/hours/evidence/evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "engine/hours/evidence/claims.h"
#include "engine/text/corpus.h"
#include "maitre/views.h"

namespace maitre {
namespace {

constexpr size_t kMaxQuotes = 5;
// The newest reviews are read, up to this many bytes and this many sentences that could be quoted.
constexpr size_t kMaxBytes = 2'000'000;
constexpr size_t kMaxSentences = 500;
// A shorter sentence says too little to quote, and a longer one too much.
constexpr size_t kMinWords = 2;
constexpr size_t kMaxWords = 45;
// Long sentences get less weight. At this many words, the weight is a half.
constexpr float kHalfWeightWords = 30;
// An hour is more worth explaining the more it differs from the base rate. Every hour is worth at
// least this much.
constexpr float kMinInterest = 0.15;
// Once a quote covers an hour, the worth of explaining that hour again is multiplied by this.
constexpr float kLeftUnexplained = 0.35;
// A quote has at least this share of the first one's support.
constexpr float kMinSupport = 0.05;

struct Sentence {
  absl::string_view text;
  const Review* review;
  std::vector<Claim> claims;
  float weight;
};

// Texts as the reviews of one restaurant, in order.
Snapshot SnapshotOf(absl::Span<const absl::string_view> texts) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  for (size_t i = 0; i < texts.size(); ++i)
    builder.Add(Review{.key = absl::StrFormat("%09d", i), .text = texts[i]});
  return std::move(builder).Build();
}

// The sentences that support a week, the newest first.
std::vector<Sentence> SentencesFor(const Week& week, absl::Span<const Review> reviews) {
  std::vector<const Review*> newest;
  for (const Review& review : reviews) {
    if (!review.text.empty()) newest.push_back(&review);
  }
  std::ranges::stable_sort(newest, std::greater(), &Review::unix_seconds);
  std::vector<absl::string_view> texts;
  for (size_t bytes = 0; texts.size() < newest.size() && bytes < kMaxBytes;)
    bytes += texts.emplace_back(newest[texts.size()]->text).size();
  const Snapshot snapshot = SnapshotOf(texts);
  const Corpus corpus(snapshot, {0});
  const ClaimReader reader(corpus.view());

  std::vector<Sentence> sentences;
  for (size_t i = 0; i < texts.size(); ++i) {
    const MaitreReview& review = corpus.view().reviews[i];
    for (uint32_t at = 0; at < review.sentence_count; ++at) {
      const std::span<const uint32_t> tokens = sdk::TokensOf(review, at);
      if (tokens.size() < kMinWords || tokens.size() > kMaxWords) continue;
      std::vector<Claim> claims = reader.InSupportOf(week, tokens);
      if (claims.empty()) continue;
      const size_t first = review.sentences[at].first_byte;
      const size_t end =
          at + 1 < review.sentence_count ? review.sentences[at + 1].first_byte : texts[i].size();
      sentences.push_back({absl::StripAsciiWhitespace(texts[i].substr(first, end - first)),
                           newest[i], std::move(claims),
                           1 / (1 + tokens.size() / kHalfWeightWords)});
      if (sentences.size() == kMaxSentences) return sentences;
    }
  }
  return sentences;
}

// Raises each sentence's weight, at most to double, by how far that sentence alone moves the
// estimator's scores in the direction of `departure`.
absl::Status WeighByEffect(const Estimator& estimator, absl::Span<const float> departure,
                           absl::Span<Sentence> sentences) {
  std::vector<absl::string_view> texts;
  for (const Sentence& sentence : sentences) texts.push_back(sentence.text);
  const Snapshot snapshot = SnapshotOf(texts);
  const Corpus corpus(snapshot, {0});
  std::vector<MaitreRow> rows;
  for (size_t i = 0; i < sentences.size(); ++i)
    rows.push_back({corpus.rows()[0].reviews + i, 1, 0});
  rows.push_back({nullptr, 0, 0});
  ASSIGN_OR_RETURN(Block scores, estimator.QuickScores(corpus.view(), rows));
  std::vector<float> effects;
  for (size_t i = 0; i < rows.size(); ++i) {
    effects.push_back(
        std::transform_reduce(departure.begin(), departure.end(), scores.Row(i).begin(), 0.0F));
  }
  const float of_no_text = effects.back();
  const float most = std::ranges::max(effects) - of_no_text;
  for (size_t i = 0; i < sentences.size(); ++i) {
    if (effects[i] > of_no_text) sentences[i].weight *= 1 + (effects[i] - of_no_text) / most;
  }
  return absl::OkStatus();
}

// How well a sentence supports the hours that are still unexplained, judged by its best claim.
float Support(const Sentence& sentence, absl::Span<const float> unexplained) {
  float best = 0;
  for (const Claim& claim : sentence.claims) {
    float sum = 0;
    for (const int hour : claim.hours) sum += unexplained[hour];
    best = std::max(best, claim.weight * sum / claim.hours.size());
  }
  return sentence.weight * best;
}

}  // namespace

absl::StatusOr<std::vector<v1::Quote>> FindEvidence(const Estimator& estimator,
                                                    absl::Span<const Review> reviews,
                                                    const Week& week,
                                                    absl::Span<const float> base_rates) {
  std::vector<v1::Quote> quotes;
  std::vector<Sentence> sentences = SentencesFor(week, reviews);
  if (sentences.empty()) return quotes;
  std::vector<float> departure(Week::kHours);
  std::vector<float> unexplained(Week::kHours);
  for (int hour = 0; hour < Week::kHours; ++hour) {
    departure[hour] = week.open(hour) - base_rates[hour];
    unexplained[hour] = kMinInterest + std::abs(departure[hour]);
  }
  RETURN_IF_ERROR(WeighByEffect(estimator, departure, absl::MakeSpan(sentences)));

  const auto support = [&](const Sentence& sentence) { return Support(sentence, unexplained); };
  float least = 0;
  while (quotes.size() < kMaxQuotes && !sentences.empty()) {
    const Sentence best = *std::ranges::max_element(sentences, {}, support);
    if (support(best) <= least) break;
    if (quotes.empty()) least = kMinSupport * support(best);
    v1::Quote& quote = quotes.emplace_back();
    quote.set_sentence(std::string(best.text));
    quote.set_review_id(std::string(best.review->key));
    if (best.review->unix_seconds) quote.mutable_date()->set_seconds(*best.review->unix_seconds);

    std::erase_if(sentences, [&](const Sentence& each) { return each.text == best.text; });
    for (const Claim& claim : best.claims) {
      for (const int hour : claim.hours) unexplained[hour] *= kLeftUnexplained;
    }
  }
  return quotes;
}

}  // namespace maitre
