// Which actions training hides from the scorers, so that the classifiers learn from signals like
// those of a real request.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/taste/history/histories.h"

namespace maitre {

// Users fall into tiers by the size of their history. People who have written little give higher
// ratings and agree more with everybody else, so each tier has its own classifiers.
inline constexpr std::array<size_t, 3> kTierStarts = {0, 2, 8};

size_t TierOf(size_t history_size);

// A hidden action that the classifiers learn from.
struct Target {
  uint32_t user;
  uint32_t action;  // A position in Histories::actions.
  bool rated;       // It is an example of a like or a dislike.
  bool chosen;      // It is an example of where the user went.
};

struct Holdout {
  // In a cut by time, the first day that is hidden. Otherwise 0, and only the targets' own
  // restaurants are hidden from their users' histories.
  uint32_t day = 0;
  std::vector<Target> targets;  // In the order of their actions.

  // Returns a flag for each of histories.actions, which is set if this holdout hides it.
  std::vector<bool> Hidden(const Histories& histories) const;
};

// Folds of ratings, drawn at random: those of the users who have rated the most, and some from each
// lower tier. Likes are the choices.
std::vector<Holdout> HoldOutRatings(const Histories& histories, uint64_t seed);

// Cuts by time, the latest first, whose targets are what people did next. Likes, saves, orders,
// bookings and visits are the choices; clicks and then views join them if they are few. Random
// folds make up for cuts that hold too few ratings or choices, as when there are no dates.
std::vector<Holdout> HoldOutNext(const Histories& histories, size_t cuts, uint64_t seed);

}  // namespace maitre
