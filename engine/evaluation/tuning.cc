#include "engine/evaluation/tuning.h"

#include <algorithm>
#include <map>

#include "absl/algorithm/container.h"
#include "base/status.h"

namespace maitre {
namespace {

size_t Least(absl::Span<const Estimate> losses) {
  return std::ranges::min_element(losses, {}, &Estimate::value) - losses.begin();
}

class Search {
 public:
  Search(LossOf loss_of, const char* metric, const Report& report)
      : loss_of_(loss_of), metric_(metric), report_(report) {}

  absl::StatusOr<Recipe> OverValues(const Recipe& recipe, const v1::Sweep& sweep) const {
    std::map<int, Estimate> tried;
    const auto loss_at = [&](int i) -> absl::StatusOr<double> {
      if (!tried.contains(i)) {
        ASSIGN_OR_RETURN(const Recipe variant, recipe.With(sweep.parameter(), sweep.values(i)));
        ASSIGN_OR_RETURN(tried[i], loss_of_(variant));
      }
      return tried[i].value;
    };
    if (sweep.method() == v1::Sweep::GRID) {
      for (int i = 0; i < sweep.values_size(); ++i) RETURN_IF_ERROR(loss_at(i).status());
    }
    for (int low = 0, high = sweep.values_size() - 1; low < high;) {
      const int middle = (low + high) / 2;
      ASSIGN_OR_RETURN(const double here, loss_at(middle));
      ASSIGN_OR_RETURN(const double next, loss_at(middle + 1));
      here <= next ? high = middle : low = middle + 1;
    }

    std::vector<Estimate> losses;
    for (const auto& [i, loss] : tried) losses.push_back(loss);
    const size_t best = sweep.one_standard_error() ? OneStandardErrorChoice(losses) : Least(losses);
    const int chosen = std::next(tried.begin(), best)->first;
    for (const auto& [i, loss] : tried) {
      const auto [slice, x] = Contender::Point::Of("tuning", sweep.parameter(), sweep.values(i));
      Note(report_.Slice(slice, x), loss, i == chosen);
    }
    return recipe.With(sweep.parameter(), sweep.values(chosen));
  }

  // Greedy selection: each round adds or drops the one feature block that lowers the loss most.
  absl::StatusOr<Recipe> OverBlocks(const Recipe& recipe, bool forward) const {
    const std::vector<std::string> blocks = recipe.Branches();
    std::vector<std::string> out = forward ? blocks : std::vector<std::string>();
    std::optional<Estimate> loss;
    if (!forward) {
      ASSIGN_OR_RETURN(loss, loss_of_(recipe));
    }
    std::map<std::string, Estimate> last_tried;
    for (bool improved = true; std::exchange(improved, false);) {
      const std::vector<std::string> before = out;
      for (const std::string& block : blocks) {
        if (absl::c_linear_search(before, block) != forward) continue;
        std::vector<std::string> after = before;
        if (std::erase(after, block) == 0) after.push_back(block);
        const std::optional<Recipe> variant = recipe.Without(after);
        if (!variant) continue;
        ASSIGN_OR_RETURN(last_tried[block], loss_of_(*variant));
        if (loss && last_tried[block].value >= loss->value) continue;
        loss = last_tried[block];
        out = std::move(after);
        improved = true;
      }
    }
    if (!loss) {
      return absl::InvalidArgumentError(
          "forward selection needs a recipe that works with one feature block; select backward");
    }
    for (const auto& [block, estimate] : last_tried)
      Note(report_.Slice("tuning " + block), estimate, !absl::c_linear_search(out, block));
    return *recipe.Without(out);
  }

 private:
  void Note(const Report& report, const Estimate& loss, bool chosen) const {
    report.Add(metric_, loss);
    report.Add("chosen", Estimate{chosen ? 1.0 : 0.0, std::nullopt, loss.n});
  }

  LossOf loss_of_;
  const char* metric_;
  const Report& report_;
};

}  // namespace

absl::StatusOr<Recipe> Tune(const Contender& contender, LossOf loss_of, const char* metric,
                            const Report& report) {
  const Search search(loss_of, metric, report);
  Recipe recipe = contender.recipe;
  for (const v1::Sweep& sweep : contender.tuning) {
    ASSIGN_OR_RETURN(recipe, sweep.values().empty()
                                 ? search.OverBlocks(recipe, sweep.method() == v1::Sweep::FORWARD)
                                 : search.OverValues(recipe, sweep));
  }
  return recipe;
}

size_t MostTrials(const v1::Sweep& sweep, const Recipe& recipe) {
  const size_t blocks = recipe.Branches().size();
  return sweep.values().empty() ? 1 + blocks * (blocks + 1) / 2 : sweep.values_size();
}

void MarkChoicesOnCurves(const char* metric, v1::Evaluation& evaluation) {
  for (const v1::Sweep& sweep : evaluation.study().sweeps()) {
    if (!sweep.one_standard_error()) continue;
    std::map<std::string, std::vector<v1::Measurement>> curves;
    for (const v1::Measurement& row : evaluation.measurements()) {
      if (row.metric() == metric &&
          row.slice().substr(0, row.slice().find('=')) == "by " + sweep.parameter())
        curves[row.candidate()].push_back(row);
    }
    for (auto& [candidate, points] : curves) {
      std::vector<Estimate> losses;
      for (const v1::Measurement& point : points)
        losses.push_back({point.value(), std::pair(point.low(), point.high()), 0});
      const v1::Measurement* chosen = &points[OneStandardErrorChoice(losses)];
      for (v1::Measurement& point : points) {
        point.set_metric("chosen");
        point.set_value(&point == chosen ? 1 : 0);
        point.clear_low();
        point.clear_high();
        *evaluation.add_measurements() = point;
      }
    }
  }
}

size_t OneStandardErrorChoice(absl::Span<const Estimate> losses) {
  const Estimate& least = losses[Least(losses)];
  const double limit = least.value + least.StandardError();
  return std::ranges::find_if(losses, [&](const Estimate& loss) { return loss.value <= limit; }) -
         losses.begin();
}

}  // namespace maitre
