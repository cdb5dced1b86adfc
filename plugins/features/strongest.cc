#include <algorithm>
#include <utility>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/features/features.h"

namespace maitre::plugins {
namespace {

class Strongest : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "strongest",
        .kind = MAITRE_TRANSFORM,
        .help =
            "Keeps only the highest values in each row. After tfidf, those are the row's keywords.",
        .parameters = {sdk::Integer("k", "50", 1, 1e6,
                                    "The number of values to keep in each row.")},
    };
  }

  explicit Strongest(const sdk::Settings& settings) : most_(settings.Integer("k")) {}

  void Apply(const sdk::Call& call) const override {
    const MaitreBlock& block = call.blocks().front();
    std::vector<std::vector<sdk::Entry>> rows(block.rows);
    call.ForRanges(rows.size(), [&](size_t begin, size_t end) {
      std::vector<sdk::Entry> all;
      for (size_t row = begin; row < end; ++row) {
        all.clear();
        sdk::ForEntries(call.blocks(), row, [&](uint32_t column, float value) {
          all.push_back({column, value});
        });
        const auto last = all.begin() + std::min(most_, all.size());
        std::ranges::partial_sort(all, last, {}, [](const sdk::Entry& entry) {
          return std::pair(-entry.value, entry.column);
        });
        rows[row].assign(all.begin(), last);
      }
    });
    call.WriteSparse(rows, block.columns);
  }

  std::optional<uint32_t> SourceColumn(uint32_t column) const override { return column; }

 private:
  size_t most_;
};

}  // namespace

const MaitreComponent* StrongestComponent() { return sdk::Export<Strongest>(); }

}  // namespace maitre::plugins
