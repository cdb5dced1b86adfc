#include <xgboost/c_api.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "maitre/plugin.h"
#include "plugins/algebra/label_weights.h"
#include "plugins/algebra/products.h"
#include "plugins/classifiers/classifiers.h"

namespace maitre::plugins {
namespace {

void Check(int result) {
  if (result == 0) return;
  const std::string_view message = XGBGetLastError();
  throw std::runtime_error(std::string(message.substr(0, message.find('\n'))));
}

using Handle = std::unique_ptr<void, int (*)(void*)>;

Handle NewProxy() {
  DMatrixHandle proxy = nullptr;
  Check(XGProxyDMatrixCreate(&proxy));
  return {proxy, XGDMatrixFree};
}

// NumPy's array interface, which is how XGBoost takes a pointer.
std::string ArrayInterface(const void* data, const char* type, const std::string& shape) {
  return absl::StrFormat(R"({"data":[%d,true],"shape":[%s],"typestr":"<%s","version":3})",
                         reinterpret_cast<uintptr_t>(data), shape, type);
}

// The call's blocks as one matrix that XGBoost can read. A single dense block is not copied.
class Table {
 public:
  explicit Table(std::span<const MaitreBlock> blocks)
      : rows_(blocks.front().rows),
        columns_(sdk::ColumnsOf(blocks)),
        sparse_(std::ranges::any_of(blocks, &MaitreBlock::starts)) {
    if (columns_ == 0) throw std::invalid_argument("it was given no features");
    if (!sparse_ && blocks.size() == 1 && blocks.front().row_index == nullptr) {
      data_ = blocks.front().values;
      return;
    }
    std::vector<sdk::Entry> entries;
    for (size_t row = 0; row < rows_; ++row) {
      entries.clear();
      sdk::ForEntries(blocks, row, [&](uint32_t column, float value) {
        entries.push_back({column, value});
      });
      if (sparse_) std::ranges::sort(entries, {}, &sdk::Entry::column);
      for (const sdk::Entry& entry : entries) {
        if (sparse_) indices_.push_back(entry.column);
        values_.push_back(entry.value);
      }
      starts_.push_back(values_.size());
    }
    data_ = values_.data();
  }

  // A quantised copy, for training.
  Handle Quantise(int bins, uint32_t threads) const {
    struct Feed {
      const Table& table;
      Handle proxy = NewProxy();
      bool done = false;
    } feed{*this};
    const auto reset = [](DataIterHandle self) { static_cast<Feed*>(self)->done = false; };
    const auto next = [](DataIterHandle self) -> int {
      Feed& it = *static_cast<Feed*>(self);
      return !std::exchange(it.done, true) && it.table.Show(it.proxy.get()) == 0;
    };
    const std::string config =
        absl::StrFormat(R"({"missing":NaN,"nthread":%d,"max_bin":%d})", threads, bins);
    DMatrixHandle matrix = nullptr;
    Check(XGQuantileDMatrixCreateFromCallback(&feed, feed.proxy.get(), nullptr, reset, next,
                                              config.c_str(), &matrix));
    return {matrix, XGDMatrixFree};
  }

  // The probability of rows begin to end - 1, valid until this thread predicts again.
  const float* Predict(BoosterHandle booster, size_t begin, size_t end) const {
    constexpr char kConfig[] =
        R"({"type":0,"training":false,"iteration_begin":0,"iteration_end":0,)"
        R"("strict_shape":false,"missing":NaN,"cache_id":0})";
    thread_local const Handle proxy = NewProxy();
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* result = nullptr;
    Check(sparse_ ? XGBoosterPredictFromCSR(booster, Starts(begin, end).c_str(), Indices().c_str(),
                                            Values().c_str(), columns_, kConfig, proxy.get(),
                                            &shape, &dimensions, &result)
                  : XGBoosterPredictFromDense(booster, Dense(begin, end).c_str(), kConfig,
                                              proxy.get(), &shape, &dimensions, &result));
    return result;
  }

 private:
  int Show(DMatrixHandle proxy) const {
    return sparse_ ? XGProxyDMatrixSetDataCSR(proxy, Starts(0, rows_).c_str(), Indices().c_str(),
                                              Values().c_str(), columns_)
                   : XGProxyDMatrixSetDataDense(proxy, Dense(0, rows_).c_str());
  }

  std::string Dense(size_t begin, size_t end) const {
    return ArrayInterface(data_ + begin * columns_, "f4", absl::StrCat(end - begin, ",", columns_));
  }
  std::string Starts(size_t begin, size_t end) const {
    return ArrayInterface(&starts_[begin], "u8", absl::StrCat(end - begin + 1));
  }
  std::string Indices() const {
    return ArrayInterface(indices_.data(), "u4", absl::StrCat(indices_.size()));
  }
  std::string Values() const { return ArrayInterface(data_, "f4", absl::StrCat(values_.size())); }

  size_t rows_;
  size_t columns_;
  bool sparse_;
  const float* data_;
  std::vector<uint64_t> starts_ = {0};
  std::vector<uint32_t> indices_;
  std::vector<float> values_;
};

class Xgboost : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "xgboost",
        .kind = MAITRE_CLASSIFIER,
        .help = "Gradient-boosted trees, one model for each output.",
        .parameters =
            {sdk::Integer("trees", "100", 1, 100000, "The number of trees."),
             sdk::Integer("depth", "5", 1, 16, "The maximum depth of a tree."),
             sdk::Number("rate", "0.1", 1e-4, 1, "The learning rate."),
             sdk::Number("rows", "1", 0.01, 1, "The share of the rows that a tree sees."),
             sdk::Number("columns", "0.5", 0.001, 1, "The share of the features that a tree sees."),
             sdk::Number(
                 "leaf", "1", 0, 1e9,
                 "The minimum sum of Hessians in a leaf, which XGBoost calls min_child_weight."),
             sdk::Number("lambda", "1", 0, 1e9, "The L2 penalty on leaf values."),
             sdk::Integer("bins", "64", 2, 256, "The number of histogram bins for each feature.")},
        .abilities = MAITRE_GIVES_PROBABILITIES | MAITRE_TAKES_WEIGHTS,
    };
  }

  explicit Xgboost(const sdk::Settings& settings)
      : trees_(settings.Integer("trees")), bins_(settings.Integer("bins")) {
    for (const auto& [ours, theirs] : {std::pair{"depth", "max_depth"},
                                       {"rate", "eta"},
                                       {"rows", "subsample"},
                                       {"columns", "colsample_bytree"},
                                       {"leaf", "min_child_weight"},
                                       {"lambda", "lambda"},
                                       {"bins", "max_bin"}}) {
      options_.emplace_back(theirs, settings.Text(ours));
    }
  }

  void Fit(const sdk::Call& call) override {
    // Quantiles found on several threads depend on how many there are.
    const Handle matrix = Table(call.blocks()).Quantise(bins_, 1);
    for (uint32_t output = 0; output < call.labels().outputs; ++output) {
      saved_.push_back(Boost(call, matrix.get(), output));
    }
    Open();
  }

  void Apply(const sdk::Call& call) const override {
    constexpr size_t kBatch = 2048;
    const size_t rows = call.blocks().front().rows;
    const std::span<float> out = call.WriteDense(rows, boosters_.size());
    const Table table(call.blocks());
    ForBatches(call, rows, kBatch, [&](size_t begin, size_t count) {
      const size_t end = begin + count;
      for (size_t output = 0; output < boosters_.size(); ++output) {
        const float* predicted = table.Predict(boosters_[output].get(), begin, end);
        for (size_t row = begin; row < end; ++row) {
          out[row * boosters_.size() + output] = predicted[row - begin];
        }
      }
    });
  }

  void Transfer(sdk::State& state) override {
    std::array<int, 2> running = {};
    XGBoostVersion(&running[0], &running[1], nullptr);
    std::array<int, 2> writer = running;
    state(writer, saved_);
    if (!state.loading()) return;
    // An older XGBoost loads a newer one's model without complaint, and then predicts wrongly.
    if (writer > running) {
      throw std::invalid_argument(absl::StrFormat(
          "it was trained with XGBoost %d.%d, and this server has %d.%d; upgrade, or train again",
          writer[0], writer[1], running[0], running[1]));
    }
    Open();
  }

 private:
  static Handle NewBooster(const DMatrixHandle* training) {
    BoosterHandle booster = nullptr;
    Check(XGBoosterCreate(training, training != nullptr ? 1 : 0, &booster));
    return {booster, XGBoosterFree};
  }

  // Trains the model of one output, and gives it as bytes.
  std::string Boost(const sdk::Call& call, DMatrixHandle matrix, uint32_t output) const {
    const MaitreLabels& labels = call.labels();
    std::vector<float> targets(labels.rows);
    std::vector<float> weights(labels.rows);
    double hits = 0;
    double total = 0;
    for (size_t row = 0; row < labels.rows; ++row) {
      const size_t at = row * labels.outputs + output;
      if (std::isnan(labels.values[at])) continue;
      targets[row] = labels.values[at];
      weights[row] = WeightAt(labels, at);
      hits += weights[row] * targets[row];
      total += weights[row];
    }
    Check(XGDMatrixSetFloatInfo(matrix, "label", targets.data(), targets.size()));
    Check(XGDMatrixSetFloatInfo(matrix, "weight", weights.data(), weights.size()));

    const Handle booster = NewBooster(&matrix);
    const auto set = [&](const char* name, const absl::AlphaNum& value) {
      Check(XGBoosterSetParam(booster.get(), name, absl::StrCat(value).c_str()));
    };
    set("objective", "binary:logistic");
    set("tree_method", "hist");
    set("base_score", std::clamp((hits + 0.5) / (total + 1), 1e-4, 1 - 1e-4));
    set("nthread", call.threads());
    set("seed", sdk::Combine(call.seed(), output) % std::numeric_limits<int>::max());
    for (const auto& [name, value] : options_) set(name, value);
    for (int tree = 0; tree < trees_; ++tree) {
      Check(XGBoosterUpdateOneIter(booster.get(), tree, matrix));
      call.ReportProgress((output + (tree + 1.0) / trees_) / labels.outputs);
    }
    bst_ulong size = 0;
    const char* bytes = nullptr;
    Check(XGBoosterSaveModelToBuffer(booster.get(), R"({"format":"ubj"})", &size, &bytes));
    return {bytes, size};
  }

  void Open() {
    for (const std::string& bytes : saved_) {
      BoosterHandle booster = boosters_.emplace_back(NewBooster(nullptr)).get();
      Check(XGBoosterLoadModelFromBuffer(booster, bytes.data(), bytes.size()));
      Check(XGBoosterSetParam(booster, "nthread", "1"));
    }
  }

  int trees_;
  int bins_;
  std::vector<std::pair<const char*, std::string>> options_;
  std::vector<std::string> saved_;
  std::vector<Handle> boosters_;
};

}  // namespace

const MaitreComponent* XgboostComponent() { return sdk::Export<Xgboost>(); }

}  // namespace maitre::plugins
