#include "engine/conformance/trial_data.h"

#include "base/status.h"
#include "engine/hours/examples.h"
#include "engine/pipeline/features.h"
#include "engine/sample/sample.h"

namespace maitre {
namespace {

// The sample, in which most businesses are given some attributes.
Snapshot SampleWithAttributes() {
  const Snapshot sample = SampleSnapshot({.restaurants = 300, .reviews = 6000});
  Snapshot::Builder builder;
  for (size_t i = 0; v1::Business business : sample.businesses()) {
    auto& attributes = *business.mutable_attributes();
    if (++i % 5 != 0) attributes["price"] = std::string(1 + i % 4, '$');
    if (i % 2 != 0) attributes["Outdoor seating"] = i % 3 == 0 ? "true" : "false";
    if (i % 7 == 1) attributes["website"] = "https://example.com/" + business.business_id();
    builder.Add(std::move(business));
  }
  for (const Review& review : sample.reviews()) builder.Add(review);
  for (const Event& event : sample.events()) builder.Add(event);
  return std::move(builder).Build();
}

}  // namespace

absl::StatusOr<std::unique_ptr<const TrialData>> TrialData::Make(const Registry& registry) {
  std::unique_ptr<TrialData> data(new TrialData{SampleWithAttributes()});
  const Snapshot& snapshot = data->snapshot;
  ASSIGN_OR_RETURN(data->businesses, ListedRestaurants(snapshot));
  data->hidden.resize(snapshot.reviews().size());
  for (const Review& review : snapshot.ReviewsOf(data->businesses.back())) {
    data->hidden[&review - snapshot.reviews().data()] = true;
  }
  data->corpus = std::make_unique<Corpus>(snapshot, data->businesses, data->hidden);
  data->histories = Histories::Of(snapshot, data->businesses);

  data->labels.values = {.rows = static_cast<uint32_t>(data->businesses.size()), .columns = 3};
  for (const uint32_t business : data->businesses) {
    const std::vector<float> week = ListedLabels(snapshot.businesses()[business]);
    for (const int hour : {24 + 8, 24 + 12, 4 * 24 + 23})
      data->labels.values.values.push_back(week[hour]);
  }

  for (const char* spelling :
       {"words(max_terms=500) > tfidf", "words > tfidf > lsi(topics=12) > unit", "time_rules",
        "area", "globe_point", "words(min_rows=1000)"}) {
    v1::Pipeline asked;
    asked.set_spelling(spelling);
    ASSIGN_OR_RETURN(const Pipeline pipeline, Pipeline::Check(registry, asked));
    maitre::Features features;
    const size_t node = features.Add(pipeline).nodes.front();
    ASSIGN_OR_RETURN(
        std::vector<Block> blocks,
        features.Fit({.corpus = &data->corpus->view(), .rows = data->corpus->rows()}, {}));
    data->features.push_back({spelling, std::move(blocks[node])});
  }
  return data;
}

}  // namespace maitre
