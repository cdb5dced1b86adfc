// Collapsed Gibbs sampling for latent Dirichlet allocation.
#pragma once

#include <cstddef>
#include <vector>

#include "maitre/call.h"

namespace maitre::plugins {

struct TopicSettings {
  size_t topics;  // At most 1,024.
  float alpha;    // The prior count of each topic in a row.
  float beta;     // The prior count of each word in a topic.
  int sweeps;
};

// Learns topics from the call's block of counts. Returns columns x Padded(topics): the probability
// of each word in each topic. A fractional count is rounded up or down at random.
std::vector<float> SampleTopics(const sdk::Call& call, const TopicSettings& settings);

}  // namespace maitre::plugins
