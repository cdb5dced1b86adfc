#pragma once

#include <prometheus/metric_type.h>
#include <prometheus/registry.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace maitre {

// All that /metrics shows. Add everything before the first Render, which many threads may call.
class Metrics {
 public:
  // The values of one metric, by the value of its label.
  using Values = std::map<std::string, double>;

  // For what is counted as it happens.
  prometheus::Registry& registry() { return registry_; }

  // For what is read at each scrape. `read` must not block.
  void AddGauge(std::string name, std::string help, std::function<double()> read);
  void AddCounter(std::string name, std::string help, std::function<double()> read);
  void AddGauges(std::string name, std::string help, std::string label,
                 std::function<Values()> read);

  // In Prometheus's text format.
  std::string Render() const;

 private:
  struct Reading {
    std::string name;
    std::string help;
    prometheus::MetricType type;
    std::string label;  // Empty for a single value.
    std::function<Values()> read;
  };

  prometheus::Registry registry_;
  std::vector<Reading> readings_;
};

// The memory that this process holds.
int64_t ResidentBytes();

// Adds the usual process_* metrics: memory, CPU time, descriptors and the time of starting.
void AddProcessMetrics(Metrics& metrics);

}  // namespace maitre
