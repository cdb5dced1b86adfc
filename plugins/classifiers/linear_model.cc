#include "plugins/classifiers/linear_model.h"

#include <algorithm>

namespace maitre::plugins {

LinearModel::LinearModel(const Matrix& weights, const Eigen::RowVectorXf& intercepts,
                         const Matrix& basis)
    : weights_(weights.data(), weights.data() + weights.size()),
      basis_(basis.data(), basis.data() + basis.size()),
      intercepts_(intercepts.begin(), intercepts.end()) {}

void LinearModel::Round(Blocks blocks) {
  rounded_ = Bfloat16Matrix(weights_.data(), sdk::ColumnsOf(blocks), width());
  weights_ = std::vector(weights_.begin() + rounded_.rows() * width(), weights_.end());
}

void LinearModel::Weigh(const sdk::Call& call, Blocks blocks, float* out) const {
  size_t first = 0;
  while (sdk::ColumnsOf(blocks.first(first)) < rounded_.rows()) ++first;
  if (first > 0) rounded_.AddProduct(call, blocks.first(first), out);
  if (first < blocks.size()) AddProduct(call, blocks.subspan(first), weights_.data(), width(), out);
}

std::span<float> LinearModel::Score(const sdk::Call& call, Blocks blocks) const {
  const uint32_t rows = blocks.front().rows;
  const std::span<float> scores = call.WriteDense(rows, outputs());
  if (outputs() == 1) {
    std::ranges::fill(scores, intercepts_.front());
  } else {
    for (size_t at = 0; at < scores.size(); at += outputs())
      std::ranges::copy(intercepts_, &scores[at]);
  }
  if (basis_.empty()) {
    Weigh(call, blocks, scores.data());
    return scores;
  }
  Matrix reduced = Matrix::Zero(rows, width());
  Weigh(call, blocks, reduced.data());
  const MaitreBlock block = BlockOf(reduced);
  AddProduct(call, {&block, 1}, basis_.data(), outputs(), scores.data());
  return scores;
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
      const float weight =
          column < rounded_.rows()
              ? Dot(rounded_.Row(column).data(), focus.data(), width())
              : Dot(&weights_[(column - rounded_.rows()) * width()], focus.data(), width());
      contributions[row].push_back({column, value * weight});
    });
  });
  call.WriteSparse(contributions, sdk::ColumnsOf(call.blocks()));
}

}  // namespace maitre::plugins
