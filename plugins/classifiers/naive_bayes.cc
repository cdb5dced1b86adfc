#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/classifiers/classifiers.h"
#include "plugins/classifiers/descent.h"

namespace maitre::plugins {
namespace {

// The log prior of a group with no rows, which no evidence outweighs.
constexpr double kImpossible = -1e30;

// The groups of rows that each get their own distribution. With classes, there is a group for each
// class. Otherwise there is one for the positive rows of each output, and then one for the negative
// rows of each.
struct Groups {
  explicit Groups(const MaitreLabels& labels)
      : count(labels.outputs * (labels.classes != nullptr ? 1 : 2)), weights(LabelWeights(labels)) {
    if (labels.classes != nullptr) {
      for (size_t row = 1; row < labels.rows; ++row) {
        std::copy_n(&weights[2 * row * count], count, &weights[row * count]);
      }
      weights.resize(labels.rows * count);
    }
    sizes = ColumnSums(weights, count);
  }

  std::vector<double> LogPriors() const {
    std::vector<double> priors;
    for (const float size : sizes) priors.push_back(size > 0 ? std::log(size) : kImpossible);
    return priors;
  }

  size_t count;
  std::vector<float> weights;  // rows x count
  std::vector<float> sizes;
};

// Turns the groups' log likelihoods into a score for each output: the log odds, or with classes the
// gap to the best class.
template <typename T>
void Contrast(const T* groups, size_t count, std::span<float> scores) {
  const bool classes = count == scores.size();
  const T best = classes ? *std::max_element(groups, groups + count) : 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    const T score = groups[i] - (classes ? best : groups[scores.size() + i]);
    scores[i] = std::max<T>(kImpossible, std::min<T>(score, -kImpossible));
  }
}

// The Bernoulli and multinomial models, whose scores are linear in the counts of events.
class EventModel {
 public:
  void Fit(const sdk::Call& call, bool bernoulli, float alpha) {
    bernoulli_ = bernoulli;
    NumberEvents(call.blocks());
    const Groups groups(call.labels());
    const size_t outputs = call.labels().outputs;
    const SparseMatrix events = EventsIn(call.blocks());
    const MaitreBlock view = events.View();
    const SparseMatrix nonzeros = Transpose(call, {&view, 1});

    using Array = Eigen::ArrayXf;
    const Array totals = bernoulli
                             ? Array(Array::Map(groups.sizes.data(), groups.count) + 2 * alpha)
                             : Array(Lengths(events, groups) + alpha * event_count_);
    // With Bernoulli, each event that a row lacks is evidence too. The intercepts count all events
    // as absent, and an event's weight undoes that.
    constexpr size_t kParts = 16;
    Eigen::ArrayXXd absent = Eigen::ArrayXXd::Zero(groups.count, kParts);
    weights_.resize(event_count_ * outputs);
    call.ForEach(kParts, [&](size_t part) {
      Array logs(groups.count);
      Array rest(groups.count);
      for (size_t event = event_count_ * part / kParts; event < event_count_ * (part + 1) / kParts;
           ++event) {
        logs.setConstant(alpha);
        AddRowProduct(nonzeros.Row(event), groups.weights.data(), {logs.data(), groups.count});
        if (bernoulli) rest = ((totals - logs).max(alpha) / totals).log();
        logs = (logs / totals).log();
        if (bernoulli) {
          logs -= rest;
          absent.col(part) += rest.cast<double>();
        }
        Contrast(logs.data(), groups.count, {&weights_[event * outputs], outputs});
      }
    });
    std::vector<double> priors = groups.LogPriors();
    Eigen::ArrayXd::Map(priors.data(), groups.count) += absent.rowwise().sum();
    intercepts_.resize(outputs);
    Contrast(priors.data(), groups.count, intercepts_);
  }

  void Score(Blocks blocks, size_t begin, size_t end, float* out) const {
    const size_t outputs = intercepts_.size();
    Events events;
    for (size_t row = begin; row < end; ++row, out += outputs) {
      std::ranges::copy(intercepts_, out);
      for (uint32_t first = 0; const MaitreBlock& block : blocks) {
        const sdk::BlockRow entries = sdk::RowOf(block, row);
        if (!bernoulli_ && !AnyNegative(entries)) {
          AddRowProduct(entries, weights_.data() + first * outputs, {out, outputs});
        } else {
          AddRowProduct(EventsOf(entries, first, events), weights_.data(), {out, outputs});
        }
        first += block.columns;
      }
    }
  }

  void Transfer(sdk::State& state) { state(bernoulli_, negatives_, weights_, intercepts_); }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  void NumberEvents(Blocks blocks) {
    event_count_ = sdk::ColumnsOf(blocks);
    negatives_.assign(event_count_, kNone);
    if (bernoulli_) return;
    for (size_t row = 0; row < blocks.front().rows; ++row) {
      sdk::ForEntries(blocks, row, [&](uint32_t column, float value) {
        if (value < 0 && negatives_[column] == kNone) negatives_[column] = event_count_++;
      });
    }
  }

  static bool AnyNegative(const sdk::BlockRow& entries) {
    uint32_t bits = 0;
    for (size_t i = 0; i < entries.size; ++i) bits |= std::bit_cast<uint32_t>(entries.values[i]);
    return bits >> 31 != 0;
  }

  struct Events {
    std::vector<uint32_t> numbers;
    std::vector<float> counts;
  };

  // Returns the events in one row of the block that starts at column `first`. The result points
  // into `events`.
  sdk::BlockRow EventsOf(const sdk::BlockRow& entries, uint32_t first, Events& events) const {
    events.numbers.resize(std::max(events.numbers.size(), entries.size));
    events.counts.resize(events.numbers.size());
    size_t size = 0;
    for (size_t i = 0; i < entries.size; ++i) {
      const uint32_t column = first + entries.column(i);
      const float value = entries.values[i];
      // Signs come at random, so a branch on them would often be mispredicted.
      const std::array<uint32_t, 2> by_sign = {column, negatives_[column]};
      events.numbers[size] = by_sign[value < 0];
      events.counts[size] = bernoulli_ ? 1 : std::abs(value);
      size += static_cast<size_t>(value != 0) & static_cast<size_t>(events.numbers[size] != kNone);
    }
    return {events.numbers.data(), events.counts.data(), size};
  }

  SparseMatrix EventsIn(Blocks blocks) const {
    SparseMatrix all = {.columns = static_cast<uint32_t>(event_count_)};
    Events events;
    for (size_t row = 0; row < blocks.front().rows; ++row) {
      for (uint32_t first = 0; const MaitreBlock& block : blocks) {
        const sdk::BlockRow found = EventsOf(sdk::RowOf(block, row), first, events);
        all.indices.insert(all.indices.end(), found.indices, found.indices + found.size);
        all.values.insert(all.values.end(), found.values, found.values + found.size);
        first += block.columns;
      }
      all.EndRow();
    }
    return all;
  }

  // The total count of events in each group.
  static Eigen::ArrayXf Lengths(const SparseMatrix& events, const Groups& groups) {
    std::vector<float> lengths;
    for (size_t row = 0; row < events.rows(); ++row) {
      const sdk::BlockRow entries = events.Row(row);
      lengths.push_back(std::accumulate(entries.values, entries.values + entries.size, 0.0));
    }
    Eigen::ArrayXf totals = Eigen::ArrayXf::Zero(groups.count);
    AddRowProduct({nullptr, lengths.data(), lengths.size()}, groups.weights.data(),
                  {totals.data(), groups.count});
    return totals;
  }

  bool bernoulli_ = false;
  size_t event_count_ = 0;           // Used in Fit alone.
  std::vector<uint32_t> negatives_;  // For each column, the event that counts its negative values.
  std::vector<float> weights_;       // events x outputs
  std::vector<float> intercepts_;
};

// A normal distribution for each feature in each group. A variance may be a billionth of another,
// so sums are in double.
class GaussianModel {
 public:
  void Fit(const sdk::Call& call, float alpha) {
    const Groups groups(call.labels());
    const SparseMatrix columns = Transpose(call, call.blocks());
    const double floor = 1e-9 * alpha * GreatestVariance(call.blocks());
    normals_.resize(columns.rows() * groups.count);
    call.ForRanges(columns.rows(), [&](size_t begin, size_t end) {
      for (size_t column = begin; column < end; ++column) {
        FitColumn(columns.Row(column), groups, floor, &normals_[column * groups.count]);
      }
    });
    at_zero_ = groups.LogPriors();
    for (size_t i = 0; i < normals_.size(); ++i) {
      const double mean = normals_[i].mean;
      const double precision = normals_[i].precision;
      at_zero_[i % groups.count] += (std::log(precision) - mean * mean * precision) / 2;
    }
  }

  void Score(Blocks blocks, size_t begin, size_t end, size_t outputs, float* out) const {
    std::vector<double> logs;
    for (size_t row = begin; row < end; ++row, out += outputs) {
      logs = at_zero_;
      sdk::ForEntries(blocks, row, [&](uint32_t column, double value) {
        const Normal* normals = &normals_[column * logs.size()];
        for (size_t i = 0; i < logs.size(); ++i) {
          logs[i] += value * (normals[i].mean - value / 2) * normals[i].precision;
        }
      });
      Contrast(logs.data(), logs.size(), {out, outputs});
    }
  }

  void Transfer(sdk::State& state) { state(normals_, at_zero_); }

 private:
  struct Normal {
    float mean;
    float precision;
  };

  // Returns the greatest variance of any feature, or 1 if no feature varies.
  static double GreatestVariance(Blocks blocks) {
    double greatest = 0;
    for (const Moments& column : ColumnMoments(blocks))
      greatest = std::max(greatest, column.variance());
    return greatest > 1e-15 ? greatest : 1;
  }

  static void FitColumn(const sdk::BlockRow& nonzeros, const Groups& groups, double floor,
                        Normal* normals) {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(groups.count);
    Eigen::ArrayXd squares = sums;
    for (size_t i = 0; i < nonzeros.size; ++i) {
      const double value = nonzeros.values[i];
      const auto weights =
          Eigen::ArrayXf::Map(&groups.weights[nonzeros.indices[i] * groups.count], groups.count);
      sums += value * weights.cast<double>();
      squares += value * value * weights.cast<double>();
    }
    for (size_t i = 0; i < groups.count; ++i) {
      const double size = groups.sizes[i] > 0 ? groups.sizes[i] : 1;
      const double mean = sums[i] / size;
      const double variance = std::max(0.0, squares[i] / size - mean * mean) + floor;
      normals[i] = {static_cast<float>(mean), static_cast<float>(1 / variance)};
    }
  }

  std::vector<Normal> normals_;  // features x groups
  std::vector<double> at_zero_;  // Each group's log prior and log likelihood of a row of zeros.
};

class NaiveBayes : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "naive_bayes",
        .kind = MAITRE_CLASSIFIER,
        .help = "Naive Bayes, which takes features to be independent given the label.",
        .parameters =
            {sdk::Choice(
                 "model", "multinomial", "bernoulli|multinomial|gaussian",
                 "The distribution of a feature. bernoulli asks only whether a value is above 0, "
                 "multinomial takes it as a count, and gaussian as normally distributed. "
                 "multinomial counts a column's negative values as a separate column."),
             sdk::Number("alpha", "1", 1e-9, 1e9,
                         "Smoothing, which is added to each count. gaussian instead adds this many "
                         "billionths of the greatest variance to each variance.")},
        .abilities = MAITRE_GIVES_PROBABILITIES | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit NaiveBayes(const sdk::Settings& settings)
      : model_(settings.Text("model")), alpha_(settings.Number("alpha")) {}

  void Fit(const sdk::Call& call) override {
    outputs_ = call.labels().outputs;
    link_ = call.labels().classes != nullptr ? Loss::kSoftmax : Loss::kLogistic;
    if (model_ == "gaussian") {
      gaussian_.Fit(call, alpha_);
    } else {
      events_.Fit(call, model_ == "bernoulli", alpha_);
    }
  }

  void Apply(const sdk::Call& call) const override {
    const size_t rows = call.blocks().front().rows;
    const std::span<float> out = call.WriteDense(rows, outputs_);
    call.ForRanges(rows, [&](size_t begin, size_t end) {
      Eigen::Map<Matrix> scores(out.data() + begin * outputs_, end - begin, outputs_);
      if (model_ == "gaussian") {
        gaussian_.Score(call.blocks(), begin, end, outputs_, scores.data());
      } else {
        events_.Score(call.blocks(), begin, end, scores.data());
      }
      ApplyLink(link_, scores);
    });
  }

  void Transfer(sdk::State& state) override { state(outputs_, link_, events_, gaussian_); }

 private:
  std::string model_;
  float alpha_;
  uint64_t outputs_ = 0;
  Loss link_ = Loss::kLogistic;
  EventModel events_;
  GaussianModel gaussian_;
};

}  // namespace

const MaitreComponent* NaiveBayesComponent() { return sdk::Export<NaiveBayes>(); }

}  // namespace maitre::plugins
