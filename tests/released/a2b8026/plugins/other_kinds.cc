// A transform, a classifier and a scorer. With mentions.cc, they make every kind of component.
#include <maitre/plugin.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace sdk = maitre::sdk;

// Divides each column by its largest training value. Its output is sparse.
class Rescale : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {.name = "released_rescale", .kind = MAITRE_TRANSFORM, .help = "Scales columns to 1."};
  }

  void Fit(const sdk::Call& call) override {
    largest_.assign(sdk::ColumnsOf(call.blocks()), 1e-6F);
    for (size_t row = 0; row < call.blocks().front().rows; ++row) {
      sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
        largest_[column] = std::max(largest_[column], std::abs(value));
      });
    }
  }

  void Apply(const sdk::Call& call) const override {
    std::vector<std::vector<sdk::Entry>> rows(call.blocks().front().rows);
    call.ForEach(rows.size(), [&](size_t row) {
      sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
        if (value != 0) rows[row].push_back({column, value / largest_[column]});
      });
    });
    call.WriteSparse(rows, largest_.size());
  }

  void Transfer(sdk::State& state) override { state(largest_); }
  std::optional<uint32_t> SourceColumn(uint32_t column) const override { return column; }

 private:
  std::vector<float> largest_;
};

// Scores a row by how far it lies towards the mean of the positive rows.
class Centroid : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {.name = "released_centroid",
            .kind = MAITRE_CLASSIFIER,
            .help = "The nearer of two class means.",
            .parameters = {sdk::Number("shrink", "1", 0.001, 1000, "Empty rows in each class.")}};
  }

  explicit Centroid(const sdk::Settings& settings) : shrink_(settings.Number("shrink")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreLabels& labels = call.labels();
    weights_.assign(labels.outputs, std::vector<float>(sdk::ColumnsOf(call.blocks())));
    call.ForEach(labels.outputs, [&](size_t output) {
      const auto label = [&](size_t row) { return labels.values[row * labels.outputs + output]; };
      std::array counts{shrink_, shrink_};
      for (size_t row = 0; row < labels.rows; ++row) {
        if (!std::isnan(label(row))) ++counts[label(row) > 0];
      }
      for (size_t row = 0; row < labels.rows; ++row) {
        if (std::isnan(label(row))) continue;
        const float share = label(row) > 0 ? 1 / counts[1] : -1 / counts[0];
        sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
          weights_[output][column] += share * value;
        });
      }
    });
  }

  void Apply(const sdk::Call& call) const override {
    const size_t rows = call.blocks().front().rows;
    const size_t outputs = weights_.size();
    const std::span<float> scores = call.WriteDense(rows, outputs);
    call.ForEach(rows, [&](size_t row) {
      sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
        for (size_t output = 0; output < outputs; ++output) {
          scores[row * outputs + output] += weights_[output][column] * value;
        }
      });
    });
  }

  void Transfer(sdk::State& state) override { state(weights_); }

 private:
  float shrink_;
  std::vector<std::vector<float>> weights_;  // For each output and column.
};

// Gives two signals: how far a restaurant's stars lie above 3, and how far the user's do.
class Stars : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {.name = "released_stars", .kind = MAITRE_SCORER, .help = "Mean stars, less 3."};
  }

  void Fit(const sdk::Call& call) override {
    means_.resize(call.restaurant_count());
    std::vector<float> counts(means_.size(), 1);
    for (const MaitreRating& rating : call.ratings()) {
      means_[rating.restaurant] += rating.stars - 3;
      ++counts[rating.restaurant];
    }
    for (size_t i = 0; i < means_.size(); ++i) means_[i] /= counts[i];
  }

  void Apply(const sdk::Call& call) const override {
    float user = 0;
    for (const MaitreRating& rating : call.ratings()) user += rating.stars - 3;
    const size_t count = call.candidate_count();
    const std::span<float> out = call.WriteDense(2, count);
    for (size_t i = 0; i < count; ++i) {
      out[i] = call.candidate(i) < means_.size() ? means_[call.candidate(i)] : 0;
      out[count + i] = user / (call.ratings().size() + 1);
    }
  }

  void Transfer(sdk::State& state) override { state(means_); }
  std::string ColumnName(uint32_t signal) const override {
    return signal == 0 ? "restaurant's stars" : "user's stars";
  }

 private:
  std::vector<float> means_;
};

MAITRE_PLUGIN("other_kinds", "1.0", sdk::Export<Rescale>(), sdk::Export<Centroid>(),
              sdk::Export<Stars>())
