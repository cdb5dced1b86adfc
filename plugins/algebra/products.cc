#include "plugins/algebra/products.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "plugins/algebra/vectorised.h"

namespace maitre::plugins {
namespace {

// The most tasks that share a transposition. Each task needs 8 bytes for every column.
constexpr size_t kMaxTransposers = 8;

// Computes as many whole strips of kParts * kPart results as fit from `at` on, and returns the
// first result left. A strip's sums stay in registers during the loop over the row's entries. GCC
// splits an array of more than 32 sums into vectors of odd sizes, so a wider strip has several
// parts.
template <size_t kPart, size_t kParts = 1>
[[gnu::always_inline]] inline size_t AddStrips(const sdk::BlockRow& row, const float* right,
                                               size_t width, size_t at, float* out) {
  for (; at + kParts * kPart <= width; at += kParts * kPart) {
    float sums[kParts][kPart] = {};
    for (size_t entry = 0; entry < row.size; ++entry) {
      const float* strip = right + row.column(entry) * width + at;
      const float value = row.values[entry];
#pragma GCC unroll 2
      for (size_t part = 0; part < kParts; ++part) {
#pragma GCC unroll 32
        for (size_t i = 0; i < kPart; ++i) sums[part][i] += value * strip[part * kPart + i];
      }
    }
    for (size_t part = 0; part < kParts; ++part) {
      for (size_t i = 0; i < kPart; ++i) out[at + part * kPart + i] += sums[part][i];
    }
  }
  return at;
}

// Computes one strip with explicit vectors, for widths that the compiler would not vectorise.
template <size_t kVectors>
[[gnu::always_inline]] inline size_t AddLanes(const sdk::BlockRow& row, const float* right,
                                              size_t width, size_t at, float* out) {
  if (at + kVectors * kLanes > width) return at;
  Lanes sums[kVectors] = {};
  for (size_t entry = 0; entry < row.size; ++entry) {
    const float* strip = right + row.column(entry) * width + at;
    for (size_t i = 0; i < kVectors; ++i)
      sums[i] += row.values[entry] * LanesAt(strip + i * kLanes);
  }
  for (size_t i = 0; i < kVectors; ++i) LanesAt(out + at + i * kLanes) += sums[i];
  return at + kVectors * kLanes;
}

// The product of a sparse row and one column. It sums in double, because a row may have a million
// entries.
double SparseDot(const sdk::BlockRow& row, const float* right) {
  double sum = 0;
  for (size_t entry = 0; entry < row.size; ++entry)
    sum += row.values[entry] * right[row.column(entry)];
  return sum;
}

[[gnu::always_inline]] inline void AddRow(const sdk::BlockRow& row, const float* right,
                                          size_t width, float* out) {
  if (width == 1 && row.indices == nullptr) {
    *out += Dot(row.values, right, row.size);
    return;
  }
  if (width == 1) {
    *out += static_cast<float>(SparseDot(row, right));
    return;
  }
  size_t at = AddStrips<32, 2>(row, right, width, 0, out);
  at = AddStrips<32>(row, right, width, at, out);
  at = AddLanes<2>(row, right, width, at, out);
  at = AddLanes<1>(row, right, width, at, out);
  at = AddStrips<2>(row, right, width, at, out);
  AddStrips<1>(row, right, width, at, out);
}

MAITRE_VECTORISED void AddRows(const MaitreBlock& block, size_t begin, size_t end,
                               const float* right, size_t width, float* out) {
  if (width == 1 && block.columns == 1 && block.starts == nullptr && block.row_index == nullptr) {
    const float weight = *right;
    for (size_t row = begin; row < end; ++row) out[row] += block.values[row] * weight;
    return;
  }
  for (size_t row = begin; row < end; ++row) {
    AddRow(sdk::RowOf(block, row), right, width, out + row * width);
  }
}

}  // namespace

SparseMatrix Transpose(const sdk::Call& call, Blocks blocks) {
  const size_t rows = blocks.front().rows;
  const size_t columns = sdk::ColumnsOf(blocks);
  // For each range of rows and each column: first the number of entries, and later the position at
  // which to write the next one.
  std::vector next(std::clamp<size_t>(call.threads(), 1, kMaxTransposers),
                   std::vector<uint64_t>(columns));
  const auto for_entries = [&](const auto& visit) {
    call.ForEach(next.size(), [&](size_t part) {
      uint64_t* const own = next[part].data();
      for (size_t row = rows * part / next.size(); row < rows * (part + 1) / next.size(); ++row) {
        sdk::ForEntries(blocks, row, [&](uint32_t column, float value) {
          if (value != 0) visit(own[column]++, row, value);
        });
      }
    });
  };
  for_entries([](uint64_t, uint32_t, float) {});

  SparseMatrix result = {.columns = static_cast<uint32_t>(rows)};
  result.starts.reserve(columns + 1);
  for (size_t column = 0; column < columns; ++column) {
    uint64_t end = result.starts.back();
    for (std::vector<uint64_t>& part : next) end += std::exchange(part[column], end);
    result.starts.push_back(end);
  }
  call.ForEach(2, [&](size_t i) {
    i == 0 ? result.indices.resize(result.starts.back())
           : result.values.resize(result.starts.back());
  });
  for_entries([&](uint64_t at, uint32_t row, float value) {
    result.indices[at] = row;
    result.values[at] = value;
  });
  return result;
}

std::vector<Moments> ColumnMoments(Blocks blocks) {
  const double rows = blocks.front().rows;
  std::vector<Moments> moments(sdk::ColumnsOf(blocks));
  for (size_t row = 0; row < blocks.front().rows; ++row) {
    sdk::ForEntries(blocks, row, [&](uint32_t column, double value) {
      moments[column].mean += value;
      moments[column].square += value * value;
    });
  }
  for (Moments& each : moments) each = {each.mean / rows, each.square / rows};
  return moments;
}

double TotalVariance(Blocks blocks) {
  double variance = 0;
  for (const Moments& column : ColumnMoments(blocks)) variance += column.variance();
  return variance;
}

void AddProduct(const sdk::Call& call, Blocks blocks, const float* right, size_t width,
                float* out) {
  const auto add = [&](size_t begin, size_t end) {
    const float* part = right;
    for (const MaitreBlock& block : blocks) {
      AddRows(block, begin, end, part, width, out);
      part += block.columns * width;
    }
  };
  // With one thread and one output, splitting the rows into ranges costs more than the product.
  if (call.threads() == 1 && width == 1) return add(0, blocks.front().rows);
  call.ForRanges(blocks.front().rows, add);
}

MAITRE_VECTORISED void AddRowProduct(const sdk::BlockRow& row, const float* right,
                                     std::span<float> out) {
  AddRow(row, right, out.size(), out.data());
}

// GCC does not vectorise AddRow if it is inlined in this loop, so the loop calls the overload
// above.
void AddRowProduct(Blocks blocks, size_t row, const float* right, std::span<float> out) {
  for (const MaitreBlock& block : blocks) {
    AddRowProduct(sdk::RowOf(block, row), right, out);
    right += block.columns * out.size();
  }
}

MAITRE_VECTORISED void AddOuterProduct(Blocks blocks, size_t row, std::span<const float> right,
                                       float* out) {
  for (const MaitreBlock& block : blocks) {
    const sdk::BlockRow entries = sdk::RowOf(block, row);
    for (size_t entry = 0; entry < entries.size; ++entry) {
      float* sums = out + entries.column(entry) * right.size();
      const float value = entries.values[entry];
      for (size_t at = 0; at < right.size(); at += kLanes)
        LanesAt(sums + at) += value * LanesAt(&right[at]);
    }
    out += block.columns * right.size();
  }
}

MAITRE_VECTORISED void AddMultiple(float scale, const float* values, std::span<float> out) {
  for (size_t i = 0; i < out.size(); ++i) out[i] += scale * values[i];
}

MAITRE_VECTORISED float Sum(std::span<const float> values) {
  Lanes sums = {};
  size_t at = 0;
  for (; at + kLanes <= values.size(); at += kLanes) sums += LanesAt(&values[at]);
  return std::accumulate(values.begin() + at, values.end(), SumOf(sums));
}

MAITRE_VECTORISED float Dot(const float* left, const float* right, size_t size) {
  Lanes even = {};
  Lanes odd = {};
  size_t at = 0;
  for (; at + 2 * kLanes <= size; at += 2 * kLanes) {
    even += LanesAt(left + at) * LanesAt(right + at);
    odd += LanesAt(left + at + kLanes) * LanesAt(right + at + kLanes);
  }
  float sum = SumOf(even + odd);
  for (; at < size; ++at) sum += left[at] * right[at];
  return sum;
}

}  // namespace maitre::plugins
