// How writes treat a business's attributes, the fields that belong to its hours, and its kind.
#include <map>
#include <random>

#include "base/status.h"
#include "google/protobuf/text_format.h"
#include "server/writes/small_writes.h"
#include "storage/datasets/browse.h"
#include "storage/datasets/datasets.h"
#include "storage/datasets/export.h"
#include "storage/datasets/record_tables.h"
#include "storage/writes/import.h"
#include "storage/writes/staging_table.h"
#include "storage/writes/write_queue.h"
#include "tests/status_matchers.h"
#include "tests/storage/database_fixture.h"

namespace maitre::storage {
namespace {

using Attributes = std::map<std::string, std::string>;
using v1::Business;

constexpr char kMondays[] = "hours { day: MONDAY opens: '09:00' closes: '17:00' } ";

Business Parsed(const std::string& text) {
  Business business;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &business)) << text;
  business.set_business_id("b");
  return business;
}

FieldSet Only(int field) { return FieldSet().set(Business::kBusinessIdFieldNumber).set(field); }

// The dataset "d" has the one business "b".
class BusinessFieldsTest : public DatabaseTest {
 protected:
  v1::ImportSummary Put(const Business& business, FieldSet given = kAllFields) {
    return Ok(Import(database_, "d", [&](RecordSink& sink) -> absl::StatusOr<v1::ImportSummary> {
      RETURN_IF_ERROR(sink.Add(business, given));
      return v1::ImportSummary();
    }));
  }

  v1::ImportSummary Write(const auto& request) {
    SmallWrite write = Ok(SmallWriteFor(request));
    write.dataset = "d";
    return Ok(WriteQueue(database_, 1).Write(write));
  }

  v1::ImportSummary Update(const Business& business, const std::string& path) {
    v1::UpdateBusinessRequest request;
    *request.mutable_business() = business;
    request.mutable_update_mask()->add_paths(path);
    return Write(request);
  }

  void Correct(const std::string& hours) {
    v1::RecordVerdictsRequest request;
    v1::HoursCheck& check = *request.add_checks();
    check.set_business_id("b");
    check.set_verdict(v1::CORRECTED);
    check.set_opening_hours(hours);
    Write(request);
  }

  Business Stored(int revision = 0) {
    v1::ExportDatasetRequest request;
    request.set_dataset("d");
    request.set_revision(revision);
    Business stored;
    Ok(Export(database_, request, [&](const v1::ExportDatasetResponse& records) {
      stored = records.businesses(0);
      return true;
    }));
    return stored;
  }
};

TEST_F(BusinessFieldsTest, AttributesFollowASimpleModelAndOnlyChangesMakeRevisions) {
  const std::string names[] = {"price", "Price", "é", "z\"{,}\\", "NULL", "a b"};
  const std::string values[] = {"", "", "$", "$$", "NULL", "{\"x\": 1}"};
  const FieldSet by_name = Only(Business::kAttributesFieldNumber);
  std::mt19937 random(5);
  Attributes expected;
  Put(Parsed("attributes { key: 'blank' value: '' }"), by_name);
  ASSERT_TRUE(Stored().attributes().empty());
  for (int step = 0, revision = 1; step < 80; ++step) {
    const int way = random() % 6;
    Business business = Parsed("");
    for (int i = way == 5 ? 0 : random() % 4; i > 0; --i)
      (*business.mutable_attributes())[names[random() % 6]] = values[random() % 6];
    const Attributes before = expected;
    if (way < 3) expected.clear();
    for (const auto& [name, value] : business.attributes()) expected[name] = value;
    std::erase_if(expected, [](const auto& each) { return each.second.empty(); });
    revision += expected != before;

    const auto write = [&] {
      if (way == 0) return Put(business);
      if (way == 1) return Put(business, FieldSet(by_name).set(kWholeEntry));
      if (way == 2) return Update(business, "attributes.*");
      if (way == 3) return Update(business, "attributes");
      return Put(business, way == 4 ? by_name : Only(Business::kNameFieldNumber));
    };
    ASSERT_EQ(write().revision(), revision) << step;
    const Business stored = Stored();
    ASSERT_EQ(Attributes(stored.attributes().begin(), stored.attributes().end()), expected) << step;
    // Whichever way wrote them, the same attributes are the same row to the other ways.
    ASSERT_EQ(Update(stored, "attributes.*").revision(), revision) << step;
    ASSERT_EQ(Put(stored).revision(), revision) << step;
  }
}

TEST_F(BusinessFieldsTest, WhateverReplacesTheHoursReplacesTheirTextAndNeverOpen) {
  const Business shut = Parsed("never_open: true hours_text: 'off; PH 10:00-12:00'");
  const std::function<void()> replacements[] = {
      [&] { Put(Parsed(kMondays), Only(Business::kHoursFieldNumber)); },
      [&] { Update(Parsed(kMondays), "hours"); }, [&] { Correct("Mo 09:00-17:00"); }};
  for (const auto& replace : replacements) {
    Put(shut);
    Put(Parsed("name: 'Nook'"), Only(Business::kNameFieldNumber));
    Update(Parsed("phone: '555'"), "phone");
    EXPECT_TRUE(Stored().never_open());
    EXPECT_EQ(Stored().hours_text(), shut.hours_text());
    replace();
    EXPECT_EQ(Stored().hours_size(), 1);
    EXPECT_FALSE(Stored().never_open());
    EXPECT_EQ(Stored().hours_text(), "");
  }
}

TEST_F(BusinessFieldsTest, NeverOpenIsNotMissingHours) {
  v1::ListBusinessesRequest missing;
  missing.set_dataset("d");
  missing.set_without_hours(true);
  EXPECT_EQ(Put(Parsed("never_open: true")).restaurants_with_hours(), 1);
  EXPECT_EQ(Ok(ListBusinesses(database_, missing)).businesses_size(), 0);
  EXPECT_EQ(Update(Parsed(""), "hours").restaurants_with_hours(), 0);
  EXPECT_EQ(Ok(ListBusinesses(database_, missing)).businesses_size(), 1);
  Put(Parsed(kMondays));
  EXPECT_EQ(Update(Parsed("never_open: true"), "never_open").restaurants_with_hours(), 1);
  EXPECT_EQ(Stored().hours_size(), 0);
}

TEST_F(BusinessFieldsTest, AVerdictAdmitsNewTextForItsHoursAndEndsAtANewClosure) {
  Put(Parsed(""));
  Correct("Mo 09:00-17:00");
  Put(Parsed(std::string(kMondays) + "hours_text: 'Mo 09:00-17:00; PH off'"));
  EXPECT_EQ(Stored().hours_text(), "Mo 09:00-17:00; PH off");
  EXPECT_EQ(Stored().verdict(), v1::CORRECTED);
  EXPECT_EQ(Put(Parsed("never_open: true")).verdicts_overridden(), 1);
  EXPECT_TRUE(Stored().never_open());

  Correct("Mo 09:00-17:00");
  EXPECT_EQ(Put(Parsed("never_open: true")).businesses_written(), 0);
}

TEST_F(BusinessFieldsTest, AnOlderRuleForRestaurantsHoldsUntilTheCategoriesAreImportedAgain) {
  const Business thai = Parsed("categories: ['Restaurants', 'Thai']");
  Put(thai);
  // This is what a release with a narrower rule would have stored.
  const std::string table = kBusinessTable.NameIn(Ok(GetDataset(database_, "d")).id);
  Transaction transaction = Ok(database_.Begin(Access::kWrite));
  Ok(transaction.Run("UPDATE " + table + " SET restaurant_by_categories = false; " +
                     "UPDATE datasets SET restaurant_count = 0"));
  Ok(transaction.Commit());

  EXPECT_EQ(Update(Parsed("phone: '555'"), "phone").restaurant_count(), 0);
  EXPECT_EQ(Put(Parsed("name: 'Nook'"), Only(Business::kNameFieldNumber)).restaurant_count(), 0);
  EXPECT_EQ(Put(thai, Only(Business::kCategoriesFieldNumber)).restaurant_count(), 1);
  EXPECT_FALSE(Stored().has_is_restaurant());
  for (const int revision : {1, 2, 3})
    EXPECT_TRUE(Stored(revision).has_is_restaurant() && !Stored(revision).is_restaurant());
}

}  // namespace
}  // namespace maitre::storage
