#include "plugins/classifiers/linear_model.h"

#include <algorithm>

namespace maitre::plugins {

LinearModel::LinearModel(const Matrix& weights, const Eigen::RowVectorXf& intercepts,
                         const Matrix& basis)
    : weights_(weights.data(), weights.data() + weights.size()),
      basis_(basis.data(), basis.data() + basis.size()),
      intercepts_(intercepts.begin(), intercepts.end()) {}

std::span<float> LinearModel::Score(const sdk::Call& call, Blocks blocks) const {
  const uint32_t rows = blocks.front().rows;
  const std::span<float> scores = call.WriteDense(rows, outputs());
  for (size_t output = 0; output < outputs(); ++output) {
    for (size_t at = output; at < scores.size(); at += outputs()) scores[at] = intercepts_[output];
  }
  if (basis_.empty()) {
    AddProduct(call, blocks, weights_.data(), outputs(), scores.data());
    return scores;
  }
  std::vector<float> reduced(rows * width());
  AddProduct(call, blocks, weights_.data(), width(), reduced.data());
  const MaitreBlock block = {
      .rows = rows, .columns = static_cast<uint32_t>(width()), .values = reduced.data()};
  AddProduct(call, {&block, 1}, basis_.data(), outputs(), scores.data());
  return scores;
}

void LinearModel::ScoreRow(const sdk::BlockRow& row, std::span<float> scores) const {
  std::ranges::copy(intercepts_, scores.begin());
  if (basis_.empty()) return AddRowProduct(row, weights_.data(), scores);
  std::vector<float> reduced(width());
  AddRowProduct(row, weights_.data(), reduced);
  AddRowProduct({nullptr, reduced.data(), width()}, basis_.data(), scores);
}

void LinearModel::Explain(const sdk::Call& call) const {
  std::vector<std::vector<sdk::Entry>> contributions(call.blocks().front().rows);
  call.ForEach(contributions.size(), [&](size_t row) {
    const float* wanted = call.focus() + row * outputs();
    std::vector<float> focus(width());
    for (size_t i = 0; i < width(); ++i) {
      focus[i] = basis_.empty() ? wanted[i] : Dot(&basis_[i * outputs()], wanted, outputs());
    }
    sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
      const float weight = Dot(&weights_[column * width()], focus.data(), width());
      contributions[row].push_back({column, value * weight});
    });
  });
  call.WriteSparse(contributions, sdk::ColumnsOf(call.blocks()));
}

}  // namespace maitre::plugins
