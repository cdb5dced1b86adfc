#include "engine/text/corpus.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/parallel.h"

namespace maitre {
namespace {

constexpr size_t kChunkBytes = 4 << 20;

// Tokenises the reviews, and makes each one point to its tokens and sentences in the result.
Tokens TokeniseAll(Tokeniser& tokeniser, absl::Span<MaitreReview> reviews) {
  for (MaitreReview& review : reviews) {
    const size_t tokens = tokeniser.result().tokens.size();
    const size_t sentences = tokeniser.result().sentences.size();
    tokeniser.Add({review.text.data, review.text.size});
    review.token_count = tokeniser.result().tokens.size() - tokens;
    review.sentence_count = tokeniser.result().sentences.size() - sentences;
  }
  Tokens texts = tokeniser.TakeTexts();
  const uint32_t* token = texts.tokens.data();
  const MaitreSentence* sentence = texts.sentences.data();
  for (MaitreReview& review : reviews) {
    review.tokens = std::exchange(token, token + review.token_count);
    review.sentences = std::exchange(sentence, sentence + review.sentence_count);
  }
  return texts;
}

std::vector<WordTable> AllEnglish(WordTable words) {
  std::vector<WordTable> tables;
  tables.push_back(std::move(words));
  return tables;
}

}  // namespace

Corpus::Corpus(const Snapshot& snapshot, absl::Span<const uint32_t> businesses,
               const std::vector<bool>& hidden, TokeniserVersion version) {
  AddRestaurants(snapshot, businesses);
  AddAttributes(snapshot, businesses);
  size_t most_reviews = 0;
  for (const uint32_t business : businesses) most_reviews += snapshot.ReviewsOf(business).size();
  reviews_.reserve(most_reviews);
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

  WordTable table = Tokenise(version);
  lexicon_ = Lexicon(version == TokeniserVersion::kEnglishOnly ? AllEnglish(std::move(table))
                                                               : SplitByLanguage(std::move(table)));
  const absl::Span<const MaitreWord> words = lexicon_.words();
  view_ = {sizeof view_,       words.data(),           words.size(),        reviews_.data(),
           reviews_.size(),    restaurants_.data(),    restaurants_.size(), attributes_.data(),
           attributes_.size(), attribute_lists_.data()};
}

void Corpus::ForgetText() {
  for (MaitreReview& review : reviews_) review.text = {};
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

void Corpus::AddAttributes(const Snapshot& snapshot, absl::Span<const uint32_t> businesses) {
  absl::flat_hash_map<const Attribute*, uint32_t> ids;
  for (const uint32_t position : businesses) {
    for (const Attribute* attribute : snapshot.AttributesOf(position)) {
      const auto [found, added] = ids.try_emplace(attribute, attributes_.size());
      if (added) attributes_.push_back({View(attribute->name), View(attribute->value)});
      attribute_ids_.push_back(found->second);
    }
    attribute_lists_.push_back({.count = snapshot.AttributesOf(position).size()});
  }
  const uint32_t* next = attribute_ids_.data();
  for (MaitreAttributeList& list : attribute_lists_)
    list.ids = std::exchange(next, next + list.count);
}

WordTable Corpus::Tokenise(TokeniserVersion version) {
  size_t bytes = 0;
  for (MaitreReview& review : reviews_) {
    if (bytes >= chunks_.size() * kChunkBytes) chunks_.push_back({{&review, 0}});
    absl::Span<MaitreReview>& run = chunks_.back().reviews;
    run = {run.data(), run.size() + 1};
    bytes += review.text.size;
  }
  std::vector<WordTable> words(std::min<size_t>(ThreadCount(), chunks_.size()));
  std::atomic<size_t> next = 0;
  ParallelFor(words.size(), [&](size_t thread) {
    Tokeniser tokeniser(std::min(bytes, kChunkBytes), version);
    for (size_t i = next++; i < chunks_.size(); i = next++) {
      chunks_[i].texts = TokeniseAll(tokeniser, chunks_[i].reviews);
      chunks_[i].thread = thread;
      chunks_[i].word_count = tokeniser.result().words.size();
    }
    words[thread] = std::move(tokeniser).TakeWords();
  });
  return words.size() == 1 ? std::move(words.front()) : MergeWords(words);
}

WordTable Corpus::MergeWords(absl::Span<const WordTable> words_by_thread) {
  // Each thread numbered its words in order of first use. Merging each chunk's new words in the
  // order of the chunks therefore gives the same ids for any number of threads.
  WordTable merged;
  std::vector<std::vector<uint32_t>> new_ids(words_by_thread.size());
  for (const Chunk& chunk : chunks_) {
    for (std::vector<uint32_t>& ids = new_ids[chunk.thread]; ids.size() < chunk.word_count;)
      ids.push_back(merged.Add(words_by_thread[chunk.thread][ids.size()]));
  }
  ParallelFor(chunks_.size(), [&](size_t i) {
    const uint32_t* ids = new_ids[chunks_[i].thread].data();
    for (uint32_t& token : chunks_[i].texts.tokens) token = ids[token];
  });
  return merged;
}

std::vector<WordTable> Corpus::SplitByLanguage(WordTable words) {
  const LanguageDetector detector(words);
  std::vector<Language> languages(reviews_.size());
  const auto language_of = [&](const MaitreReview& review) -> Language& {
    return languages[&review - reviews_.data()];
  };
  ParallelFor(chunks_.size(), [&](size_t i) {
    for (const MaitreReview& review : chunks_[i].reviews)
      language_of(review) = detector.Of({review.tokens, review.token_count});
  });
  // The English table is the whole one, so only the other reviews' tokens change. A few foreign
  // reviews among many then cost little.
  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<WordTable> tables = AllEnglish(std::move(words));
  uint32_t first_id = tables.front().size();
  const auto last =
      static_cast<size_t>(languages.empty() ? Language() : std::ranges::max(languages));
  for (size_t language = 1; language <= last; ++language) {
    WordTable& table = tables.emplace_back();
    std::vector<uint32_t> new_ids(tables.front().size(), kUnused);
    for (Chunk& chunk : chunks_) {
      for (const MaitreReview& review : chunk.reviews) {
        if (language_of(review) != static_cast<Language>(language)) continue;
        const size_t start = review.tokens - chunk.texts.tokens.data();
        for (uint32_t& token :
             absl::MakeSpan(chunk.texts.tokens).subspan(start, review.token_count)) {
          if (new_ids[token] == kUnused)
            new_ids[token] = first_id + table.Add(tables.front()[token]);
          token = new_ids[token];
        }
      }
    }
    first_id += table.size();
  }
  return tables;
}

}  // namespace maitre
