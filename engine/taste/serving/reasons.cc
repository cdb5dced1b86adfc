#include "engine/taste/serving/reasons.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "engine/text/markup.h"
#include "engine/text/sentences.h"

namespace maitre {
namespace {

constexpr size_t kMostSimilar = 3;
constexpr size_t kMostWords = 5;
// Likeness is the cosine of two restaurants' keywords, plus this times the share of one's
// categories that the other has. Below kLeastLikeness, they share only a word or two by chance.
constexpr float kCategoryWeight = 0.15;
constexpr float kLeastLikeness = 0.05;
// A quote has to stand by itself, and fit on a line or two.
constexpr size_t kShortestQuote = 30;
constexpr size_t kLongestQuote = 200;
constexpr size_t kMostReviewsRead = 200;

// Every restaurant may have the category "Restaurants".
bool Shares(const Listing& other, const std::string& category) {
  return category != "restaurants" && std::ranges::count(other.categories, category) > 0;
}

// Takes the sentence that has the most of `words`, of which the earlier count for more, from a
// review that is not the user's and not a poor one.
void Quote(absl::Span<const Review> reviews, absl::string_view user_id,
           absl::Span<const std::string> words, TokeniserVersion version, v1::Reasons& reasons) {
  Tokeniser tokeniser(kMostReviewsRead * kLongestQuote, version);
  const Tokens& read = tokeniser.result();
  std::vector<uint32_t> bits;  // For each word read, the bit of its place in `words`, or none.
  float best = 0;
  size_t reviews_read = 0;
  for (const Review& review : reviews) {
    const bool own = !user_id.empty() && review.user_id == user_id;
    if (own || review.text.empty() || review.stars.value_or(kLikeStars) < kLikeStars) continue;
    if (++reviews_read > kMostReviewsRead) break;
    const std::vector<TokenisedSentence> sentences = AddSentences(tokeniser, review.text);
    while (bits.size() < read.words.size()) {
      const auto found = std::ranges::find(words, read.words[bits.size()]);
      bits.push_back(found == words.end() ? 0 : 1U << (found - words.begin()));
    }
    for (const auto& [sentence, tokens] : sentences) {
      if (sentence.size() < kShortestQuote || sentence.size() > kLongestQuote) continue;
      uint32_t found = 0;
      for (const uint32_t token : tokens) found |= bits[token];
      float score = 0;
      for (; found != 0; found &= found - 1) score += 1.0F / (3 + std::countr_zero(found));
      score *= review.stars.value_or(kLikeStars);
      if (score <= best) continue;
      best = score;
      reasons.set_quote(WithoutMarkup(sentence));
      reasons.set_quote_review_id(std::string(review.key));
    }
  }
}

float SquaredLength(const sdk::BlockRow& row) {
  float sum = 0;
  for (size_t i = 0; i < row.size; ++i) sum += row.values[i] * row.values[i];
  return sum;
}

}  // namespace

Explainer::Explainer(const TasteModel& model, const ServingIndex& index, absl::string_view user_id,
                     const History& history)
    : model_(model), index_(index), user_id_(user_id) {
  for (const MaitreAction& action : history.actions) {
    const auto rating =
        std::ranges::equal_range(history.ratings, action.restaurant, {}, &MaitreRating::restaurant);
    const bool chose = action.kind >= MAITRE_SAVE && action.kind <= MAITRE_VISIT;
    if (rating.empty() ? chose : Likes(rating.front())) favourites_.push_back(action.restaurant);
  }
  favourites_.erase(std::ranges::unique(favourites_).begin(), favourites_.end());
}

absl::StatusOr<v1::Reasons> Explainer::Explain(uint32_t restaurant,
                                               absl::Span<const Review> reviews) const {
  Weights keywords;
  const sdk::BlockRow row = model_.KeywordsOf(index_.catalogue(), restaurant);
  const float length = std::sqrt(SquaredLength(row));
  for (size_t i = 0; i < row.size; ++i) {
    if (row.values[i] > 0) keywords[row.column(i)] = row.values[i] / length;
  }

  v1::Reasons reasons;
  Weights shared;
  const std::vector<uint32_t> alike = MostAlike(restaurant, keywords);
  for (const uint32_t other : alike) {
    v1::Reasons::Similar& similar = *reasons.add_similar();
    similar.set_business_id(index_.listing(other)->business.business_id());
    similar.set_name(index_.listing(other)->business.name());
    for (const auto& [column, weight] : Shared(keywords, other)) shared[column] += weight;
  }
  const Listing& listing = *index_.listing(restaurant);
  for (size_t i = 0; i < listing.categories.size(); ++i) {
    const auto has_it = [&](uint32_t other) {
      return Shares(*index_.listing(other), listing.categories[i]);
    };
    if (std::ranges::any_of(alike, has_it))
      reasons.add_shared_categories(listing.business.categories(i));
  }

  ASSIGN_OR_RETURN(std::vector<std::string> words, TopWords(shared, listing));
  reasons.mutable_shared_words()->Assign(words.begin(), words.end());
  ASSIGN_OR_RETURN(const std::vector<std::string> own, TopWords(keywords, listing));
  words.insert(words.end(), own.begin(), own.end());
  Quote(reviews, user_id_, words, model_.tokeniser(), reasons);
  return reasons;
}

std::vector<uint32_t> Explainer::MostAlike(uint32_t restaurant, const Weights& keywords) const {
  const std::vector<std::string>& categories = index_.listing(restaurant)->categories;
  std::vector<float> likeness(favourites_.size(), -INFINITY);
  for (size_t i = 0; i < favourites_.size(); ++i) {
    const uint32_t other = favourites_[i];
    if (other == restaurant) continue;
    double sum = 0;
    for (const auto& [column, weight] : Shared(keywords, other)) sum += weight;
    for (const std::string& category : categories) {
      if (Shares(*index_.listing(other), category)) sum += kCategoryWeight / categories.size();
    }
    if (sum >= kLeastLikeness) likeness[i] = sum;
  }
  std::vector<uint32_t> alike = Best(likeness, kMostSimilar);
  for (uint32_t& each : alike) each = favourites_[each];
  return alike;
}

Explainer::Weights Explainer::Shared(const Weights& keywords, uint32_t other) const {
  const sdk::BlockRow row = model_.KeywordsOf(index_.catalogue(), other);
  const float length = std::sqrt(SquaredLength(row));
  Weights shared;
  for (size_t i = 0; i < row.size; ++i) {
    const auto found = keywords.find(row.column(i));
    if (found != keywords.end() && row.values[i] > 0)
      shared[found->first] = found->second * row.values[i] / length;
  }
  return shared;
}

absl::StatusOr<std::vector<std::string>> Explainer::TopWords(const Weights& keywords,
                                                             const Listing& listing) const {
  std::vector<std::pair<float, uint32_t>> heaviest;
  for (const auto& [column, weight] : keywords) heaviest.emplace_back(-weight, column);
  std::ranges::sort(heaviest);
  const std::string label = absl::StrCat(listing.business.name(), " ", listing.business.city());
  Tokeniser tokeniser(label.size(), model_.tokeniser());
  tokeniser.Add(label);
  const Tokens& own = tokeniser.result();
  std::vector<std::string> words;
  for (const auto& [weight, column] : heaviest) {
    ASSIGN_OR_RETURN(std::string word, model_.Keyword(column));
    bool telling = !word.empty();
    for (size_t i = 0; i < own.words.size(); ++i) telling = telling && own.words[i] != word;
    if (telling) words.push_back(std::move(word));
    if (words.size() == kMostWords) break;
  }
  return words;
}

}  // namespace maitre
