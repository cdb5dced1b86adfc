#include "tests/engine/fixtures.h"

#include "engine/sample/sample.h"
#include "tests/status_matchers.h"

namespace maitre {

const Registry& Plugins() {
  static const Registry registry = Ok(Registry::Load({BUILT_IN_PLUGINS}));
  return registry;
}

const Snapshot& Sample() {
  static const Snapshot sample = SampleSnapshot();
  return sample;
}

Snapshot Edited(const Snapshot& snapshot, const std::function<bool(Review&)>& change) {
  Snapshot::Builder builder;
  for (const v1::Business& business : snapshot.businesses()) builder.Add(business);
  for (Review review : snapshot.reviews()) {
    if (change(review)) builder.Add(review);
  }
  return std::move(builder).Build();
}

Instance Make(const std::string& step) { return Instance(Ok(Step::Parse(Plugins(), step))); }

double Figure(const v1::Evaluation& evaluation, const std::string& candidate,
              const std::string& metric, const std::string& slice) {
  for (const v1::Measurement& row : evaluation.measurements()) {
    if (row.candidate() == candidate && row.metric() == metric && row.slice() == slice &&
        row.fold() == 0) {
      return row.value();
    }
  }
  throw std::runtime_error("no " + metric + " of " + candidate + " on " + slice);
}

}  // namespace maitre
