#include "engine/text/corpus.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/parallel.h"
#include "engine/text/stemmer.h"
#include "maitre/hash.h"

namespace maitre {
namespace {

// Text is cut into chunks by size and not by thread, so word ids are the same on any machine.
constexpr size_t kChunkBytes = 4 << 20;
constexpr size_t kWordsPerTask = 4096;

MaitreText View(absl::string_view text) { return {text.data(), text.size()}; }

}  // namespace

Corpus::Corpus(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
               const std::vector<bool>& hidden) {
  AddRestaurants(snapshot, businesses);
  for (uint32_t restaurant = 0; restaurant < businesses.size(); ++restaurant) {
    MaitreRow& row = rows_.emplace_back(MaitreRow{.restaurant = restaurant});
    for (const Review& review : snapshot.ReviewsOf(businesses[restaurant])) {
      if (review.text.empty() || (!hidden.empty() && hidden[&review - snapshot.reviews().data()]))
        continue;
      reviews_.push_back({.text = View(review.text),
                          .restaurant = restaurant,
                          .stars = review.stars.value_or(NAN)});
      ++row.review_count;
    }
  }
  positions_.resize(reviews_.size());
  std::iota(positions_.begin(), positions_.end(), 0);
  const uint32_t* next = positions_.data();
  for (MaitreRow& row : rows_) row.reviews = std::exchange(next, next + row.review_count);

  Tokenise();
  MergeWords();
  StemWords();
  view_ = {sizeof view_,    words_.data(),       words_.size(),      reviews_.data(),
           reviews_.size(), restaurants_.data(), restaurants_.size()};
}

void Corpus::AddRestaurants(const Snapshot& snapshot, absl::Span<const uint32_t> businesses) {
  for (const uint32_t position : businesses) {
    const v1::Business& business = snapshot.businesses()[position];
    for (const std::string& category : business.categories()) categories_.push_back(View(category));
    restaurants_.push_back({.name = View(business.name()),
                            .city = View(business.city()),
                            .state = View(business.state()),
                            .postal_code = View(business.postal_code()),
                            .category_count = static_cast<size_t>(business.categories_size()),
                            .latitude = business.has_latitude() ? business.latitude() : NAN,
                            .longitude = business.has_longitude() ? business.longitude() : NAN});
  }
  const MaitreText* next = categories_.data();
  for (MaitreRestaurant& each : restaurants_)
    each.categories = std::exchange(next, next + each.category_count);
}

void Corpus::Tokenise() {
  struct Chunk {
    absl::Span<MaitreReview> reviews;
    size_t bytes = 0;
  };
  std::vector<Chunk> plan;
  for (MaitreReview& review : reviews_) {
    if (plan.empty() || plan.back().bytes >= kChunkBytes) plan.push_back({{&review, 0}});
    plan.back().reviews = {plan.back().reviews.data(), plan.back().reviews.size() + 1};
    plan.back().bytes += review.text.size;
  }
  chunks_.resize(plan.size());
  ParallelFor(plan.size(), [&](size_t i) {
    Tokeniser tokeniser(plan[i].bytes);
    for (MaitreReview& review : plan[i].reviews) {
      const size_t tokens = tokeniser.result().tokens.size();
      const size_t sentences = tokeniser.result().sentences.size();
      tokeniser.Add({review.text.data, review.text.size});
      review.token_count = tokeniser.result().tokens.size() - tokens;
      review.sentence_count = tokeniser.result().sentences.size() - sentences;
    }
    chunks_[i] = std::move(tokeniser).Finish();
    const uint32_t* token = chunks_[i].tokens.data();
    const MaitreSentence* sentence = chunks_[i].sentences.data();
    for (MaitreReview& review : plan[i].reviews) {
      review.tokens = std::exchange(token, token + review.token_count);
      review.sentences = std::exchange(sentence, sentence + review.sentence_count);
    }
  });
}

void Corpus::MergeWords() {
  if (chunks_.size() == 1) {
    spellings_ = std::move(chunks_.front().words);
    return;
  }
  absl::flat_hash_map<std::string, uint32_t> ids;
  std::vector<std::vector<uint32_t>> renamed(chunks_.size());
  for (size_t i = 0; i < chunks_.size(); ++i) {
    for (std::string& word : std::exchange(chunks_[i].words, {})) {
      const auto [found, is_new] = ids.try_emplace(word, spellings_.size());
      if (is_new) spellings_.push_back(std::move(word));
      renamed[i].push_back(found->second);
    }
  }
  ParallelFor(chunks_.size(), [&](size_t i) {
    for (uint32_t& token : chunks_[i].tokens) token = renamed[i][token];
  });
}

void Corpus::StemWords() {
  stems_.resize(spellings_.size());
  words_.resize(spellings_.size());
  ParallelFor((words_.size() + kWordsPerTask - 1) / kWordsPerTask, [&](size_t task) {
    const size_t end = std::min(words_.size(), (task + 1) * kWordsPerTask);
    for (size_t id = task * kWordsPerTask; id < end; ++id) {
      stems_[id] = Stem(spellings_[id]);
      words_[id] = {View(spellings_[id]), View(stems_[id]), sdk::Hash(spellings_[id]),
                    sdk::Hash(stems_[id])};
    }
  });
  absl::flat_hash_map<uint64_t, uint32_t> first(words_.size());
  for (uint32_t id = 0; id < words_.size(); ++id) {
    words_[id].stem = first.try_emplace(words_[id].stem_hash, id).first->second;
  }
}

}  // namespace maitre
