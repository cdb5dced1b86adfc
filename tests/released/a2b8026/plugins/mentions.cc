// An extractor with one feature: the share of reviews that use a word, less its usual share.
//
//   maitre evaluate hours --dataset D --pipeline 'mentions(word=brunch) | logistic'
#include <maitre/plugin.h>

#include <algorithm>

using maitre::sdk::Call;

class Mentions : public maitre::sdk::Component {
 public:
  static maitre::sdk::Description Describe() {
    return {.name = "mentions",
            .kind = MAITRE_EXTRACTOR,
            .help = "The share of reviews that use one word.",
            .parameters = {maitre::sdk::Text("word", "breakfast", "The word, in lower case.")}};
  }

  explicit Mentions(const maitre::sdk::Settings& settings) : word_(settings.Text("word")) {}

  void Fit(const Call& call) override {
    for (const MaitreRow& row : call.rows()) usual_ += Share(call.corpus(), row);
    usual_ /= call.rows().size();
  }

  void Apply(const Call& call) const override {
    const std::span<float> out = call.WriteDense(call.rows().size(), 1);
    call.ForEach(out.size(),
                 [&](size_t i) { out[i] = Share(call.corpus(), call.rows()[i]) - usual_; });
  }

  void Transfer(maitre::sdk::State& state) override { state(usual_); }
  std::string ColumnName(uint32_t) const override { return word_; }

 private:
  float Share(const MaitreCorpus& corpus, const MaitreRow& row) const {
    const uint64_t hash = maitre::sdk::Hash(word_);
    float count = 0;
    for (const uint32_t review : maitre::sdk::ReviewsOf(row)) {
      count += std::ranges::any_of(maitre::sdk::TokensOf(corpus.reviews[review]),
                                   [&](uint32_t word) { return corpus.words[word].hash == hash; });
    }
    return count / std::max(row.review_count, 1U);
  }

  std::string word_;
  float usual_ = 0;
};

MAITRE_PLUGIN("example", "1.0", maitre::sdk::Export<Mentions>())
