#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "maitre/component.h"
#include "maitre/vocabulary.h"
#include "plugins/features/term_counter.h"

namespace maitre::plugins {

// The base of extractors that count terms. It has a column for each term that occurs in enough
// training rows.
class TermExtractor : public sdk::Component {
 public:
  void Fit(const sdk::Call& call) override;
  void Apply(const sdk::Call& call) const override;
  void Transfer(sdk::State& state) override { state(vocabulary_); }
  std::string ColumnName(uint32_t column) const override { return vocabulary_.name(column); }

 protected:
  // Finds the terms of one review. Called from many threads.
  using Reader = std::function<void(const MaitreReview&, TermCounter&)>;

  // A subclass's parameters, followed by those that every term extractor has.
  static std::vector<MaitreParameter> Parameters(std::vector<MaitreParameter> own);

  // With `stems`, terms are made of MaitreWord.stem ids, and are known by their stems.
  TermExtractor(const sdk::Settings& settings, bool stems);

  bool stems() const { return stems_; }

  virtual Reader ReaderFor(const sdk::Call& call) const = 0;

 private:
  using Counted = std::vector<std::vector<TermCount>>;  // The terms of each row.

  // See TermCounter for `known`.
  Counted Count(const sdk::Call& call, const sdk::Vocabulary* known) const;
  // Writes the call's output, from the terms that have a column.
  void Write(const sdk::Call& call, Counted counted) const;
  std::string NameOf(const MaitreCorpus& corpus, const Term& term) const;

  bool stems_;
  std::string count_;
  uint32_t min_rows_;
  size_t max_terms_;
  sdk::Vocabulary vocabulary_;
};

}  // namespace maitre::plugins
