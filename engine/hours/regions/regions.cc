#include "engine/hours/regions/regions.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/status.h"
#include "engine/hours/regions/contrast.h"
#include "engine/hours/regions/held_out_errors.h"
#include "engine/hours/training_choice.h"

namespace maitre {
namespace {

// A correction is first tried on this many listings, which takes a few milliseconds.
constexpr size_t kTrialListings = 100;
// A city with this share of its area's listings has nothing to gain from a region of its own.
constexpr double kWholeArea = 0.9;

using Positions = std::vector<uint32_t>;

Block RowsOf(const Block& block, absl::Span<const uint32_t> rows) {
  Block part = Block::Dense(rows.size(), block.columns);
  for (size_t i = 0; i < rows.size(); ++i)
    std::ranges::copy(block.Row(rows[i]), part.Row(i).begin());
  return part;
}

}  // namespace

// The steps of CrossFit, in order. Positions are those of the examples.
class Regions::Trainer {
 public:
  Trainer(const Examples& examples, const Places& places) : examples_(examples) {
    for (uint32_t i = 0; i < examples.size(); ++i) {
      const Place place = places.Of(*examples.corpus, examples.rows[i]);
      areas_[place.area].members.push_back(i);
      if (!place.city || !place.city_alone || *place.city == place.area) continue;
      Group& city = cities_[*place.city];
      city.members.push_back(i);
      city.area = place.area;
      city.city_alone = *place.city_alone;
    }
    std::erase_if(areas_,
                  [](const auto& area) { return area.second.members.size() < kMinListings; });
    std::erase_if(cities_, [&](const auto& city) {
      return city.second.members.size() < kMinListings || !areas_.contains(city.second.area);
    });
  }

  // This reads the corpus, which fitting the general model may free.
  void FitOwnModels(const Recipe& recipe, const Job& job) {
    const Contrast contrast(examples_);
    const auto fit = [&](Group& group) {
      if (!contrast.SetsApart(group.members)) return;
      const Examples local = examples_.Select(group.members);
      if (!CheckWeeksDiffer(local).ok()) return;
      std::unique_ptr<Estimator> own = Estimator::For(recipe);
      // A recipe may refuse so few restaurants. The region then does without.
      absl::StatusOr<CrossFitted> crossed = own->CrossFit(recipe, local, {job.seed, job.parallel});
      if (!crossed.ok()) return;
      group.region.own = std::move(own);
      group.own_held_out = std::move(crossed->held_out);
      group.own_fitted = std::move(crossed->fitted);
    };
    for (auto& [key, area] : areas_) fit(area);
    for (auto& [key, city] : cities_) {
      if (!IsWholeArea(city)) fit(city);
    }
  }

  // Takes the general model's out-of-fold probabilities, and returns them corrected.
  Block FitCorrections(const Block& general) {
    Block best = general;
    for (auto& [key, area] : areas_) TryCorrection(area, general, best);
    // A city is split off if that beats what its area does for it.
    std::map<uint64_t, Positions> split_off;
    for (auto& [key, city] : cities_) {
      if (IsWholeArea(city) || !TryCorrection(city, general, best)) continue;
      Positions& taken = split_off[city.area];
      taken.insert(taken.end(), city.members.begin(), city.members.end());
    }
    for (auto& [key, taken] : split_off) {
      Group& area = areas_.at(key);
      if (!area.Remove(std::move(taken)) || !area.region.correction) continue;
      area.region.correction.reset();
      best.Scatter(RowsOf(general, area.members), area.members);
      TryCorrection(area, general, best);
    }
    return best;
  }

  // Corrects the whole general model's probabilities for the examples, as serving would.
  Block Corrected(const Block& general) const {
    Block all = general;
    for (const auto* groups : {&areas_, &cities_}) {
      for (const auto& [key, group] : *groups) {
        if (!group.region.correction) continue;
        Block part = RowsOf(general, group.members);
        for (size_t i = 0; i < part.rows; ++i)
          group.region.correction->Apply(part.Row(i), group.own_fitted.Row(i));
        all.Scatter(part, group.members);
      }
    }
    return all;
  }

  // Judges each region by its corrected probabilities, and hands it over.
  void Finish(const Block& held_out, std::vector<Region>& regions, std::vector<Key>& keys) && {
    const double usual_error = ErrorOf(held_out, weeks());
    std::map<uint64_t, uint64_t> numbers;
    const auto add = [&](uint64_t key, Group& group) {
      // The usual error is mostly that of a region with most of the listings.
      group.region.doubted = 2 * group.members.size() <= examples_.size() &&
                             !ProvesReliable(RowsOf(held_out, group.members),
                                             RowsOf(weeks(), group.members), usual_error);
      if (!group.region.correction) group.region.own.reset();
      numbers[key] = regions.size();
      regions.push_back(std::move(group.region));
    };
    for (auto& [key, area] : areas_) add(key, area);
    for (auto& [key, city] : cities_) {
      if (city.region.correction) {
        add(key, city);
      } else {
        // This finds the area for a restaurant that has the city's name and no coordinates.
        numbers.emplace(key, numbers.at(city.area));
      }
    }
    // For a restaurant with no state, a name means the largest city that has it.
    std::multimap<size_t, uint64_t, std::greater<>> by_size;
    for (const auto& [key, city] : cities_) by_size.emplace(city.members.size(), key);
    for (const auto& [size, key] : by_size)
      numbers.emplace(cities_.at(key).city_alone, numbers.at(key));
    for (const auto& [place, region] : numbers) keys.push_back({place, region});
  }

 private:
  // The examples of one area or city.
  struct Group {
    // Removes these members, unless too few would be left.
    bool Remove(Positions taken) {
      std::ranges::sort(taken);
      Positions kept;  // Positions in `members`.
      for (uint32_t i = 0; i < members.size(); ++i) {
        if (!std::ranges::binary_search(taken, members[i])) kept.push_back(i);
      }
      if (kept.size() < kMinListings) return false;
      if (region.own) {
        own_held_out = RowsOf(own_held_out, kept);
        own_fitted = RowsOf(own_fitted, kept);
      }
      for (uint32_t& i : kept) i = members[i];
      members = std::move(kept);
      return true;
    }

    Positions members;
    uint64_t area = 0;  // These two are those of a city's Place.
    uint64_t city_alone = 0;
    Region region;
    Block own_held_out;  // A row for each member, if the region has its own model.
    Block own_fitted;    // The same from the whole of that model.
  };

  const Block& weeks() const { return examples_.weeks.values; }

  bool IsWholeArea(const Group& city) const {
    return city.members.size() >= kWholeArea * areas_.at(city.area).members.size();
  }

  // Gives the group a correction if that beats `best`, which then gets its probabilities.
  bool TryCorrection(Group& group, const Block& general, Block& best) const {
    const Block* own = group.region.own ? &group.own_held_out : nullptr;
    Correction correction;
    Block corrected;
    const auto gain_on = [&](const Positions& members) {
      const Block labels = RowsOf(weeks(), members);
      corrected = correction.Fit(RowsOf(general, members), own, labels);
      return Gain::Of(corrected, RowsOf(best, members), labels);
    };
    if (own == nullptr && group.members.size() > kTrialListings) {
      Positions sample(kTrialListings);
      for (size_t i = 0; i < sample.size(); ++i)
        sample[i] = group.members[i * group.members.size() / sample.size()];
      if (!gain_on(sample).is_useful()) return false;
    }
    // A few listings often miss a real gain. So an area that is known to be unlike the rest keeps
    // its correction, and its own model with it, unless they do clear harm.
    const Gain gain = gain_on(group.members);
    if (own != nullptr && group.area == 0 ? gain.is_clear_loss() : !gain.is_clear()) return false;
    best.Scatter(corrected, group.members);
    group.region.correction = std::move(correction);
    return true;
  }

  const Examples& examples_;
  std::map<uint64_t, Group> areas_;
  std::map<uint64_t, Group> cities_;
};

absl::StatusOr<CrossFitted> Regions::CrossFit(const Recipe& recipe, Estimator& general,
                                              const Examples& examples, const Job& job) {
  places_.Fit(examples);
  Trainer trainer(examples, places_);
  trainer.FitOwnModels(recipe, job);
  ASSIGN_OR_RETURN(CrossFitted crossed, general.CrossFit(recipe, examples, job));
  crossed.held_out = trainer.FitCorrections(crossed.held_out);
  crossed.fitted = trainer.Corrected(crossed.fitted);
  std::move(trainer).Finish(crossed.held_out, regions_, keys_);
  return crossed;
}

absl::StatusOr<Block> Regions::Probabilities(const Estimator& general, const MaitreCorpus& corpus,
                                             absl::Span<const MaitreRow> rows,
                                             const Job& job) const {
  ASSIGN_OR_RETURN(Block probabilities, general.Probabilities(corpus, rows, job));
  std::map<const Region*, Positions> members;
  for (uint32_t i = 0; i < rows.size(); ++i) {
    const Region* region = Find(corpus, rows[i]);
    if (region != nullptr && region->correction) members[region].push_back(i);
  }
  for (const auto& [region, positions] : members) {
    Block own;
    if (region->own) {
      std::vector<MaitreRow> its_rows;
      for (const uint32_t i : positions) its_rows.push_back(rows[i]);
      ASSIGN_OR_RETURN(own, region->own->Probabilities(corpus, its_rows, job));
    }
    for (size_t i = 0; i < positions.size() && region->correction; ++i)
      region->correction->Apply(probabilities.Row(positions[i]), own.Row(i));
  }
  return probabilities;
}

bool Regions::Doubts(const MaitreCorpus& corpus, const MaitreRow& row) const {
  const Region* region = Find(corpus, row);
  return region != nullptr && region->doubted;
}

const Regions::Region* Regions::Find(const MaitreCorpus& corpus, const MaitreRow& row) const {
  if (keys_.empty()) return nullptr;
  const Place place = places_.Of(corpus, row);
  for (const uint64_t wanted : {place.city.value_or(place.area), place.area}) {
    const auto found = std::ranges::lower_bound(keys_, wanted, {}, &Key::place);
    if (found != keys_.end() && found->place == wanted) return &regions_.at(found->region);
  }
  return nullptr;
}

void Regions::Transfer(const Recipe& recipe, sdk::State& state) {
  enum Flag : uint8_t { kCorrected = 1, kHasOwn = 2, kDoubted = 4 };
  std::vector<uint8_t> flags;
  flags.reserve(regions_.size());
  for (const Region& region : regions_) {
    flags.push_back((region.correction ? kCorrected : 0) | (region.own ? kHasOwn : 0) |
                    (region.doubted ? kDoubted : 0));
  }
  state(places_, keys_, flags);
  regions_.resize(flags.size());
  for (size_t i = 0; i < flags.size(); ++i) {
    Region& region = regions_[i];
    if (state.loading()) {
      if ((flags[i] & kCorrected) != 0) region.correction.emplace();
      if ((flags[i] & kHasOwn) != 0) region.own = Estimator::For(recipe);
      region.doubted = (flags[i] & kDoubted) != 0;
    }
    if (region.correction) state(*region.correction);
    if (region.own) state(*region.own);
  }
}

}  // namespace maitre
