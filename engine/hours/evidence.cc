#include "engine/hours/evidence.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_format.h"
#include "engine/records/status.h"
#include "engine/text/corpus.h"
#include "engine/text/sentences.h"

namespace maitre {
namespace {

constexpr size_t kMostQuotes = 5;
// The newest reviews' sentences are read, up to this many.
constexpr size_t kMostSentences = 3000;
// A shorter sentence says too little to quote, and a longer one too much.
constexpr uint32_t kFewestWords = 4;
constexpr uint32_t kMostWords = 45;
// A quote has at least this share of the first one's support.
constexpr float kLeastSupport = 0.2;

struct Sentence {
  absl::string_view text;
  const Review* review;
};

std::vector<Sentence> SentencesOf(absl::Span<const Review> reviews) {
  std::vector<const Review*> newest;
  for (const Review& review : reviews) newest.push_back(&review);
  std::ranges::stable_sort(newest, std::greater(), &Review::unix_seconds);
  std::vector<Sentence> sentences;
  Tokeniser tokeniser(kMostSentences * 64);
  for (const Review* review : newest) {
    for (const auto& [text, tokens] : AddSentences(tokeniser, review->text)) {
      if (tokens.size() < kFewestWords || tokens.size() > kMostWords) continue;
      sentences.push_back({text, review});
      if (sentences.size() == kMostSentences) return sentences;
    }
  }
  return sentences;
}

// sentences x 168: each one's scores, less those of no text at all.
absl::StatusOr<Block> Pulls(const Estimator& estimator, absl::Span<const Sentence> sentences) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  for (size_t i = 0; i < sentences.size(); ++i)
    builder.Add(Review{.key = absl::StrFormat("%06d", i), .text = sentences[i].text});
  const Snapshot snapshot = std::move(builder).Build();
  const Corpus corpus(snapshot, {0});
  std::vector<MaitreRow> rows;
  for (size_t i = 0; i < sentences.size(); ++i)
    rows.push_back({corpus.rows()[0].reviews + i, 1, 0});
  rows.push_back({nullptr, 0, 0});
  ASSIGN_OR_RETURN(Block pulls, estimator.Glance(corpus.view(), rows));
  const absl::Span<const float> of_silence = pulls.Row(--pulls.rows);
  for (size_t i = 0; i < pulls.rows; ++i) {
    std::ranges::transform(pulls.Row(i), of_silence, pulls.Row(i).begin(), std::minus());
  }
  return pulls;
}

float Dot(absl::Span<const float> a, absl::Span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace

absl::StatusOr<std::vector<v1::Quote>> FindEvidence(const Estimator& estimator,
                                                    absl::Span<const Review> reviews,
                                                    const Week& week,
                                                    absl::Span<const float> base_rates) {
  std::vector<v1::Quote> quotes;
  const std::vector<Sentence> sentences = SentencesOf(reviews);
  if (sentences.empty()) return quotes;
  ASSIGN_OR_RETURN(const Block pulls, Pulls(estimator, sentences));

  std::vector<float> unexplained(Week::kHours);
  for (int hour = 0; hour < Week::kHours; ++hour)
    unexplained[hour] = week.open(hour) - base_rates[hour];
  std::vector<float> support(sentences.size());
  std::vector<bool> used(sentences.size());
  float least = 0;
  while (quotes.size() < kMostQuotes) {
    for (size_t i = 0; i < support.size(); ++i)
      support[i] = used[i] ? 0 : Dot(pulls.Row(i), unexplained);
    const size_t best = std::ranges::max_element(support) - support.begin();
    if (support[best] <= least) break;
    if (quotes.empty()) least = kLeastSupport * support[best];
    const Sentence& sentence = sentences[best];
    v1::Quote& quote = quotes.emplace_back();
    quote.set_sentence(std::string(sentence.text));
    quote.set_review_id(std::string(sentence.review->key));
    if (sentence.review->unix_seconds)
      quote.mutable_date()->set_seconds(*sentence.review->unix_seconds);

    for (size_t i = 0; i < used.size(); ++i)
      used[i] = used[i] || sentences[i].text == sentence.text;
    // Only half, so that a second witness to the same hours can still beat a weak one to others.
    const float share = 0.5F * support[best] / Dot(pulls.Row(best), pulls.Row(best));
    for (int hour = 0; hour < Week::kHours; ++hour)
      unexplained[hour] -= share * pulls.Row(best)[hour];
  }
  return quotes;
}

}  // namespace maitre
