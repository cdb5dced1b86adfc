// Whole models that are trained at home and in a new city.
#include <functional>

#include "engine/evaluation/metrics.h"
#include "engine/hours/hours_model.h"
#include "engine/learning.h"
#include "engine/sample/sample.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using Response = v1::PredictHoursResponse;
using Relocation = std::function<void(v1::Business&)>;

void Shift(v1::Business& business, int minutes) {
  for (v1::Interval& interval : *business.mutable_hours()) {
    interval.set_opens(FormatClock(ParseClock(interval.opens()).value_or(0) + minutes));
    interval.set_closes(FormatClock(ParseClock(interval.closes()).value_or(0) + minutes));
  }
}

// A city whose restaurants keep hours two later than their reviews suggest.
struct NewCity {
  explicit NewCity(const Relocation& relocate, size_t listings = 40, bool other_words = false) {
    const Snapshot source = SampleSnapshot({.seed = 5, .restaurants = 250});
    const std::vector<uint32_t> listed = Ok(ListedRestaurants(source));
    Snapshot::Builder local_builder;
    Snapshot::Builder test_builder;
    for (size_t i = 0; i < listed.size(); ++i) {
      Snapshot::Builder& builder = i < listings ? local_builder : test_builder;
      v1::Business business = source.businesses()[listed[i]];
      business.set_business_id("new " + business.business_id());
      relocate(business);
      Shift(business, 120);
      builder.Add(business);
      for (Review review : source.ReviewsOf(listed[i])) {
        std::string text(review.text);
        for (char& letter : text) letter += other_words && 'a' <= letter && letter < 'z';
        const std::string key = "new " + std::string(review.key);
        review.key = key;
        review.business_id = business.business_id();
        review.text = text;
        builder.Add(review);
      }
    }
    local = std::move(local_builder).Build();
    test = std::move(test_builder).Build();
  }

  Snapshot local = Snapshot::Builder().Build();
  Snapshot test = local;
};

const Snapshot& Home() {
  static const Snapshot home = SampleSnapshot({.restaurants = 300});
  return home;
}

// The model goes through its artifact.
std::unique_ptr<const HoursModel> TrainOn(std::initializer_list<const Snapshot*> parts) {
  Snapshot::Builder builder;
  for (const Snapshot* part : parts) {
    for (const v1::Business& business : part->businesses()) builder.Add(business);
    for (const Review& review : part->reviews()) builder.Add(review);
  }
  v1::TrainRequest request;
  request.set_task(v1::HOURS);
  return Ok(HoursModel::Load(
      Plugins(), Ok(Train(Plugins(), request, std::move(builder).Build(), {})).artifact));
}

const HoursModel& General() {
  static const std::unique_ptr<const HoursModel> model = TrainOn({&Home()});
  return *model;
}

double ErrorOn(const Snapshot& snapshot, const HoursModel& model) {
  const std::vector<Response> answers = Ok(model.Predict(snapshot));
  Ratio error;
  for (const uint32_t i : Ok(ListedRestaurants(snapshot))) {
    const Week listed = Week::FromIntervals(snapshot.businesses()[i].hours());
    for (int hour = 0; hour < Week::kHours; ++hour)
      error.Add(listed.open(hour) != (answers[i].open_probability(hour) > 0.5));
  }
  return error.Result().value_or(Estimate{}).value;
}

void ClearPlace(v1::Business& business) {
  business.clear_city();
  business.clear_state();
  business.clear_postal_code();
  business.clear_latitude();
  business.clear_longitude();
}

void InOwnState(v1::Business& business) {
  ClearPlace(business);
  business.set_state("Galicia");
}

TEST(Regions, AFewListingsBeatBothTheGeneralAndALocalModelHoweverThePlaceIsGiven) {
  const std::vector<std::pair<const char*, Relocation>> ways = {
      {"a state", InOwnState},
      {"a city alone",
       [](v1::Business& business) {
         ClearPlace(business);
         business.set_city("Vigo");
       }},
      {"coordinates alone",
       [](v1::Business& business) {
         ClearPlace(business);
         business.set_latitude(42);
         business.set_longitude(business.name().size() % 2 == 0 ? -8.9 : -9.1);
       }},
      {"a city in a known state", [](v1::Business& business) {
         ClearPlace(business);
         business.set_city("Vigo");
         business.set_state(Home().businesses()[0].state());
       }}};
  const NewCity plain(InOwnState);
  const double general = ErrorOn(plain.test, General());
  const double local = ErrorOn(plain.test, *TrainOn({&plain.local}));
  const Snapshot strangers = SampleSnapshot({.seed = 2, .restaurants = 150});
  const double at_home = ErrorOn(strangers, General());
  for (const auto& [way, relocate] : ways) {
    const NewCity city(relocate);
    const auto model = TrainOn({&Home(), &city.local});
    EXPECT_LT(ErrorOn(city.test, *model), 0.8 * std::min(general, local)) << way;
    EXPECT_LT(ErrorOn(strangers, *model), 1.2 * at_home) << way;
  }
}

TEST(Regions, AreFoundByACityOrCoordinatesWhereTheStateIsMissingOrRare) {
  const auto at = [](const char* state, const char* city, bool coordinates) {
    return NewCity([=](v1::Business& business) {
      ClearPlace(business);
      business.set_state(state);
      business.set_city(city);
      if (!coordinates) return;
      business.set_latitude(42.2);
      business.set_longitude(-8.7);
    });
  };
  const NewCity listed = at("Galicia", "Vigo", true);
  const auto model = TrainOn({&Home(), &listed.local});
  const double corrected = ErrorOn(listed.test, *model);
  EXPECT_LT(ErrorOn(at("", "Vigo", false).test, *model), 1.1 * corrected);
  EXPECT_LT(ErrorOn(at("", "", true).test, *model), 1.1 * corrected);
  EXPECT_LT(ErrorOn(at("Pontevedra", "Cangas", true).test, *model), 1.1 * corrected);
  EXPECT_GT(ErrorOn(at("Bavaria", "Vigo", false).test, *model), 1.15 * corrected);
}

TEST(Regions, OtherRegionsDoNoHarmWhereTheWordsDiffer) {
  const NewCity city(InOwnState, /*listings=*/40, /*other_words=*/true);
  EXPECT_LT(ErrorOn(city.test, *TrainOn({&Home(), &city.local})),
            ErrorOn(city.test, *TrainOn({&city.local})));
}

TEST(Regions, StayUnfamiliarWhileTheirListingsShowALargeError) {
  const auto is_unfamiliar = [](const NewCity& city) {
    const Response answer = Ok(TrainOn({&Home(), &city.local})->Predict(city.test))[0];
    return std::ranges::count(answer.unfamiliar(), Response::REGION) > 0;
  };
  EXPECT_FALSE(is_unfamiliar(NewCity(InOwnState, /*listings=*/150)));
  int count = 0;
  EXPECT_TRUE(is_unfamiliar(NewCity([&](v1::Business& business) {
    InOwnState(business);
    Shift(business, 60 * (5 * ++count % 12));
  })));
}

}  // namespace
}  // namespace maitre
