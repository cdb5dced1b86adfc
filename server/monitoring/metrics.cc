#include "server/monitoring/metrics.h"

#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <utility>

namespace maitre {

using prometheus::MetricType;

void Metrics::AddGauge(std::string name, std::string help, std::function<double()> read) {
  AddGauges(std::move(name), std::move(help), "", [read] { return Values{{"", read()}}; });
}

void Metrics::AddCounter(std::string name, std::string help, std::function<double()> read) {
  AddGauge(std::move(name), std::move(help), std::move(read));
  readings_.back().type = MetricType::Counter;
}

void Metrics::AddGauges(std::string name, std::string help, std::string label,
                        std::function<Values()> read) {
  readings_.push_back(
      {std::move(name), std::move(help), MetricType::Gauge, std::move(label), std::move(read)});
}

std::string Metrics::Render() const {
  std::vector<prometheus::MetricFamily> families = registry_.Collect();
  for (const Reading& reading : readings_) {
    families.push_back({reading.name, reading.help, reading.type});
    for (const auto& [label_value, value] : reading.read()) {
      prometheus::ClientMetric& metric = families.back().metric.emplace_back();
      if (!reading.label.empty()) metric.label = {{reading.label, label_value}};
      metric.gauge.value = metric.counter.value = value;
    }
  }
  return prometheus::TextSerializer().Serialize(families);
}

int64_t ResidentBytes() {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

void AddProcessMetrics(Metrics& metrics) {
  metrics.AddGauge("process_resident_memory_bytes", "Memory held, without workers.", ResidentBytes);
  metrics.AddCounter("process_cpu_seconds_total", "CPU time used, without workers.",
                     [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; });
  metrics.AddGauge("process_open_fds", "Open file descriptors.", [] {
    std::error_code ignored;
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
  });
  metrics.AddGauge("process_start_time_seconds", "When the server started, in Unix time.",
                   [start = std::time(nullptr)] { return start; });
}

}  // namespace maitre
