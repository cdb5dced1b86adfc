#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <new>
#include <span>
#include <vector>

#include "maitre/abi.h"
#include "maitre/views.h"

namespace maitre::sdk {

// A non-zero value in a sparse row.
struct Entry {
  uint32_t column;
  float value;
};

// The input, output and threads of one Fit or Apply. MaitreInput says which parts each kind of
// component is given. Nothing reached through a Call outlives it.
class Call {
 public:
  Call(const MaitreContext& context, const MaitreInput& input, const MaitreOutput* output)
      : context_(context), input_(input), output_(output) {}

  const MaitreCorpus& corpus() const { return *input_.corpus; }
  std::span<const MaitreRow> rows() const { return {input_.rows, input_.row_count}; }
  std::span<const MaitreBlock> blocks() const { return {input_.blocks, input_.block_count}; }
  bool has_labels() const { return input_.labels != nullptr; }
  const MaitreLabels& labels() const { return *input_.labels; }
  // MaitreLabels.offsets, or null.
  const float* offsets() const {
    return labels().struct_size > offsetof(MaitreLabels, offsets) ? labels().offsets : nullptr;
  }
  const float* focus() const { return input_.focus; }

  std::span<const MaitreRating> ratings() const { return {input_.ratings, input_.rating_count}; }
  uint32_t restaurant_count() const { return input_.restaurant_count; }
  size_t candidate_count() const {
    return input_.candidates != nullptr ? input_.candidate_count : input_.restaurant_count;
  }
  uint32_t candidate(size_t i) const {
    return input_.candidates != nullptr ? input_.candidates[i] : i;
  }
  bool whole_catalogue() const { return input_.candidates == nullptr; }
  MaitreReception reception(uint32_t restaurant) const {
    return input_.receptions != nullptr ? input_.receptions[restaurant] : MaitreReception{};
  }
  // These two are empty where the host gives none.
  std::span<const MaitreAction> actions() const {
    if (input_.struct_size <= offsetof(MaitreInput, actions)) return {};
    return {input_.actions, input_.action_count};
  }
  std::span<const MaitreActivity> activities() const {
    if (input_.struct_size <= offsetof(MaitreInput, activities) || input_.activities == nullptr)
      return {};
    return {input_.activities, input_.restaurant_count};
  }

  uint64_t seed() const { return context_.seed; }
  uint32_t threads() const { return context_.threads; }
  void ReportProgress(double fraction) const { context_.progress(context_.host, fraction); }

  // In a classifier's Fit, whether out-of-fold scores would be used.
  bool wants_output() const { return output_ != nullptr; }
  bool wrote_output() const { return wrote_output_; }

  // The output, as zeroed values, row after row.
  std::span<float> WriteDense(size_t rows, size_t columns) const {
    return {Allocate(rows, columns, MAITRE_DENSE).values, rows * columns};
  }

  // The output, from the entries of each row.
  void WriteSparse(std::span<const std::vector<Entry>> rows, size_t columns) const {
    uint64_t entries = 0;
    for (const std::vector<Entry>& row : rows) entries += row.size();
    const MaitreBuffers out = Allocate(rows.size(), columns, entries);
    uint64_t at = 0;
    for (size_t row = 0; row < rows.size(); ++row) {
      for (const Entry& entry : rows[row]) {
        out.indices[at] = entry.column;
        out.values[at++] = entry.value;
      }
      out.starts[row + 1] = at;
    }
  }

  // The output, as buffers to fill in. `entries` is a count, or MAITRE_DENSE.
  MaitreBuffers Allocate(size_t rows, size_t columns, uint64_t entries) const {
    MaitreBuffers buffers{};
    if (output_->allocate(output_->host, rows, columns, entries, &buffers) != 0) {
      throw std::bad_alloc();
    }
    wrote_output_ = true;
    return buffers;
  }

  // Runs task(i) for each i below count on the host's threads. Throws what a task throws.
  template <typename Task>
  void ForEach(size_t count, const Task& task) const {
    struct Shared {
      const Task& task;
      std::atomic_flag failed;
      std::exception_ptr error;
    } shared{task, {}, {}};
    const auto run = [](void* argument, size_t i) {
      Shared& state = *static_cast<Shared*>(argument);
      try {
        if (!state.failed.test()) state.task(i);
      } catch (...) {
        if (!state.failed.test_and_set()) state.error = std::current_exception();
      }
    };
    context_.parallel_for(context_.host, count, run, &shared);
    if (shared.error) std::rethrow_exception(shared.error);
  }

  // Runs task(begin, end) on a few dozen ranges that cover 0 to count. They depend on the count
  // alone, so a task may keep scratch space or partial sums.
  template <typename Task>
  void ForRanges(size_t count, const Task& task) const {
    const size_t ranges = std::clamp<size_t>(count / 16, 1, 64);
    ForEach(ranges, [&](size_t i) { task(count * i / ranges, count * (i + 1) / ranges); });
  }

 private:
  const MaitreContext& context_;
  const MaitreInput& input_;
  const MaitreOutput* output_;
  mutable bool wrote_output_ = false;
};

}  // namespace maitre::sdk
