// Transforms that change values and keep the columns.
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/products.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

constexpr MaitreParameter kLength =
    sdk::Number("length", "1", 0, 1e6,
                "Scale each row to this Euclidean length, which sets the block's weight against "
                "other blocks. With 0, rows are not scaled.");

// Writes a copy of the call's block in which change(entries, new values) has set each row's values,
// and the row has then been scaled to `length`. The divisor is sqrt(norm² + slack²), so a row whose
// norm is well below `slack` stays short.
template <typename Change>
void Reweigh(const sdk::Call& call, float length, float slack, const Change& change) {
  const MaitreBlock& block = call.blocks().front();
  const bool sparse = block.starts != nullptr;
  std::vector<uint64_t> starts(block.rows + 1);
  for (size_t row = 0; row < block.rows; ++row)
    starts[row + 1] = starts[row] + sdk::RowOf(block, row).size;
  const MaitreBuffers out =
      call.Allocate(block.rows, block.columns, sparse ? starts.back() : MAITRE_DENSE);
  if (sparse) std::ranges::copy(starts, out.starts);
  call.ForRanges(block.rows, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const sdk::BlockRow entries = sdk::RowOf(block, row);
      const std::span<float> values(out.values + starts[row], entries.size);
      if (sparse) std::copy_n(entries.indices, entries.size, out.indices + starts[row]);
      change(entries, values);
      const float norm =
          std::sqrt(Dot(values.data(), values.data(), values.size()) + slack * slack);
      if (length == 0 || norm == 0) continue;
      for (float& value : values) value *= length / norm;
    }
  });
}

// For each column, the ratio of the variance of its counts to the variance that they would have if
// all rows drew their terms from one distribution. It is about 1 for "the", and high for
// "pancakes".
std::vector<double> Burstiness(Blocks blocks) {
  struct Sums {
    double counts = 0;
    double squares = 0;
    double by_size = 0;
  };
  std::vector<Sums> columns(sdk::ColumnsOf(blocks));
  double total = 0;
  double size_squares = 0;
  for (size_t row = 0; row < blocks.front().rows; ++row) {
    double size = 0;
    sdk::ForEntries(blocks, row, [&](uint32_t, double count) { size += std::abs(count); });
    sdk::ForEntries(blocks, row, [&](uint32_t column, double count) {
      columns[column].counts += std::abs(count);
      columns[column].squares += count * count;
      columns[column].by_size += std::abs(count) * size;
    });
    total += size;
    size_squares += size * size;
  }
  std::vector<double> ratios;
  for (const Sums& sums : columns) {
    const double share = sums.counts / total;
    const double scatter = sums.squares - 2 * share * sums.by_size + share * share * size_squares;
    ratios.push_back(sums.counts > 0 ? std::max(1.0, scatter / sums.counts) : 1);
  }
  return ratios;
}

class Tfidf : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "tfidf",
        .kind = MAITRE_TRANSFORM,
        .help = "Weighs counts by how rare each column is among the training rows.",
        .parameters =
            {sdk::Choice(
                 "tf", "raw", "raw|sqrt|log",
                 "The term frequency for a count c: c itself, its square root, or 1 + log(c)."),
             sdk::Choice("idf", "smooth", "smooth|sqrt|plain",
                         "The inverse document frequency of a column that occurs in df of N rows: "
                         "1 + log((N + 1) / (df + 1)), the square root of that, or log(N / df)."),
             sdk::Number("burst", "0", 0, 1,
                         "Also multiply each column by its burstiness to this power. A column is "
                         "bursty if its counts are concentrated in few rows."),
             kLength,
             sdk::Number("slack", "0", 0, 100,
                         "Rows shorter than this share of the mean length are scaled up only in "
                         "part, because they carry little evidence.")},
    };
  }

  explicit Tfidf(const sdk::Settings& settings)
      : root_(settings.Text("tf") == "sqrt"),
        log_(settings.Text("tf") == "log"),
        idf_(settings.Text("idf")),
        burst_(settings.Number("burst")),
        length_(settings.Number("length")),
        slack_share_(settings.Number("slack")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreBlock& block = call.blocks().front();
    std::vector<uint32_t> row_counts(block.columns);
    for (size_t row = 0; row < block.rows; ++row) {
      sdk::ForEntries(call.blocks(), row,
                      [&](uint32_t column, float value) { row_counts[column] += value != 0; });
    }
    const double rows = block.rows;
    for (const double df : row_counts) {
      const double smooth = 1 + std::log((rows + 1) / (df + 1));
      weights_.push_back(idf_ == "plain"  ? std::log(rows / std::max(df, 1.0))
                         : idf_ == "sqrt" ? std::sqrt(smooth)
                                          : smooth);
    }
    if (burst_ > 0) {
      std::ranges::transform(
          weights_, Burstiness(call.blocks()), weights_.begin(),
          [&](float weight, double burstiness) { return weight * std::pow(burstiness, burst_); });
    }
    for (size_t row = 0; slack_share_ > 0 && row < block.rows; ++row) {
      float square = 0;
      sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float count) {
        const float value = Weigh(column, count);
        square += value * value;
      });
      slack_ += slack_share_ * std::sqrt(square) / rows;
    }
  }

  void Apply(const sdk::Call& call) const override {
    Reweigh(call, length_, slack_, [&](const sdk::BlockRow& counts, std::span<float> out) {
      for (size_t i = 0; i < counts.size; ++i) out[i] = Weigh(counts.column(i), counts.values[i]);
    });
  }

  void Transfer(sdk::State& state) override { state(weights_, slack_); }
  std::optional<uint32_t> SourceColumn(uint32_t column) const override { return column; }

 private:
  float Weigh(uint32_t column, float count) const {
    float size = std::abs(count);
    if (root_) size = std::sqrt(size);
    if (log_ && size > 1) size = 1 + std::log(size);
    return std::copysign(size, count) * weights_[column];
  }

  bool root_;
  bool log_;
  std::string idf_;
  float burst_;
  float length_;
  float slack_share_;
  std::vector<float> weights_;
  float slack_ = 0;
};

class Unit : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "unit",
        .kind = MAITRE_TRANSFORM,
        .help =
            "Scales each row to the same length. A dense block is centred first. Rows of zeros "
            "stay zero.",
        .parameters = {kLength},
    };
  }

  explicit Unit(const sdk::Settings& settings) : length_(settings.Number("length")) {}

  void Fit(const sdk::Call& call) override {
    const MaitreBlock& block = call.blocks().front();
    if (block.starts != nullptr) return;
    size_t count = 0;
    for (size_t row = 0; row < block.rows; ++row) count += !IsZero(sdk::RowOf(block, row));
    for (const Moments& column : ColumnMoments(call.blocks()))
      means_.push_back(count > 0 ? column.mean * block.rows / count : 0);
  }

  void Apply(const sdk::Call& call) const override {
    Reweigh(call, length_, 0, [&](const sdk::BlockRow& row, std::span<float> out) {
      const bool centre = !means_.empty() && !IsZero(row);
      for (size_t i = 0; i < row.size; ++i)
        out[i] = row.values[i] - (centre ? means_[row.column(i)] : 0);
    });
  }

  void Transfer(sdk::State& state) override { state(means_); }
  std::optional<uint32_t> SourceColumn(uint32_t column) const override { return column; }

 private:
  static bool IsZero(const sdk::BlockRow& row) {
    return std::all_of(row.values, row.values + row.size, [](float value) { return value == 0; });
  }

  float length_;
  std::vector<float> means_;
};

}  // namespace

const MaitreComponent* TfidfComponent() { return sdk::Export<Tfidf>(); }
const MaitreComponent* UnitComponent() { return sdk::Export<Unit>(); }

}  // namespace maitre::plugins
