#include "engine/taste/star_guesser.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/status.h"
#include "engine/text/corpus.h"

namespace maitre {
namespace {

// More examples than this add little but time.
constexpr size_t kMostExamples = 6000;
constexpr size_t kFewestOfEachKind = 10;

// The positions in snapshot.reviews() of reviews with text, and with or without stars.
std::vector<uint32_t> Texts(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                            const std::vector<bool>& hidden, bool with_stars) {
  std::vector<uint32_t> positions;
  for (const uint32_t restaurant : restaurants) {
    for (const Review& review : snapshot.ReviewsOf(restaurant)) {
      const size_t position = &review - snapshot.reviews().data();
      if (review.text.empty() || (!hidden.empty() && hidden[position])) continue;
      if (review.stars.has_value() == with_stars) positions.push_back(position);
    }
  }
  return positions;
}

// Tokenises only the reviews at these positions.
Corpus CorpusOf(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                absl::Span<const uint32_t> positions, TokeniserVersion tokeniser) {
  std::vector<bool> left_out(snapshot.reviews().size(), true);
  for (const uint32_t position : positions) left_out[position] = false;
  return {snapshot, restaurants, left_out, tokeniser};
}

std::vector<MaitreRow> RowPerReview(const Corpus& corpus) {
  std::vector<MaitreRow> rows;
  for (const MaitreRow& row : corpus.rows()) {
    for (uint32_t i = 0; i < row.review_count; ++i)
      rows.push_back({row.reviews + i, 1, row.restaurant});
  }
  return rows;
}

}  // namespace

StarGuesser::StarGuesser(const Pipeline& pipeline, TokeniserVersion tokeniser)
    : tokeniser_(tokeniser), inputs_(features_.Add(pipeline)), classifier_(*pipeline.learner) {}

absl::Status StarGuesser::Fit(const Snapshot& snapshot, absl::Span<const uint32_t> restaurants,
                              const std::vector<bool>& hidden, const Job& job) {
  const std::vector<uint32_t> rated = Texts(snapshot, restaurants, hidden, /*with_stars=*/true);
  std::vector<uint32_t> examples(std::min(rated.size(), kMostExamples));
  Labels liked = {.values = Block::Dense(examples.size(), 1)};
  std::array<float, 2> counts = {};
  std::array<float, 2> sums = {};
  for (size_t i = 0; i < examples.size(); ++i) {
    examples[i] = rated[i * rated.size() / examples.size()];
    const float stars = snapshot.reviews()[examples[i]].stars.value_or(0);
    const bool like = stars >= kLikeStars;
    liked.values.values[i] = like;
    counts[like] += 1;
    sums[like] += stars;
  }
  if (std::ranges::min(counts) < kFewestOfEachKind) return absl::OkStatus();

  const Corpus corpus = CorpusOf(snapshot, restaurants, examples, tokeniser_);
  ASSIGN_OR_RETURN(
      const std::vector<Block> blocks,
      features_.Fit({.corpus = &corpus.view(), .rows = RowPerReview(corpus), .labels = &liked},
                    job));
  RETURN_IF_ERROR(classifier_.Fit(inputs_.From(blocks), liked, job));
  other_stars_ = sums[0] / counts[0];
  liked_stars_ = sums[1] / counts[1];
  return absl::OkStatus();
}

absl::StatusOr<std::vector<float>> StarGuesser::Guess(const Snapshot& snapshot,
                                                      absl::Span<const uint32_t> restaurants,
                                                      const std::vector<bool>& hidden,
                                                      const Job& job) const {
  const std::vector<uint32_t> unrated = Texts(snapshot, restaurants, hidden, /*with_stars=*/false);
  if (unrated.empty() || liked_stars_ == 0) return std::vector<float>();
  const Corpus corpus = CorpusOf(snapshot, restaurants, unrated, tokeniser_);
  ASSIGN_OR_RETURN(const std::vector<Block> blocks,
                   features_.Apply({.corpus = &corpus.view(), .rows = RowPerReview(corpus)}, job));
  ASSIGN_OR_RETURN(const Block chances, classifier_.Probabilities(inputs_.From(blocks), job));
  std::vector<float> guesses(snapshot.reviews().size());
  for (size_t i = 0; i < unrated.size(); ++i)
    guesses[unrated[i]] = std::lerp(other_stars_, liked_stars_, chances.values[i]);
  return guesses;
}

void StarGuesser::Transfer(sdk::State& state) {
  state(liked_stars_, other_stars_);
  if (liked_stars_ != 0) state(features_, classifier_);
}

}  // namespace maitre
