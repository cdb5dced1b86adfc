// Events as apps and analytics tools export them.
#include <map>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "tests/engine/ingest/test_upload.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Start = v1::ImportDatasetRequest::Start;

absl::StatusOr<Imported> Read(const std::vector<std::string>& files, const Start& start = {}) {
  TestUpload upload{.start = start};
  for (const std::string& file : files) upload.File("f", file);
  return upload.FinishAndRead();
}

// Each as "USER BUSINESS KIND SECONDS".
std::vector<std::string> EventsIn(const std::vector<std::string>& files, const Start& start = {}) {
  const Imported read = Ok(Read(files, start));
  std::vector<std::string> events;
  for (const v1::Event& event : read.events) {
    events.push_back(absl::StrCat(event.user_id(), " ", event.business_id(), " ",
                                  v1::Event::Kind_Name(event.kind()), " ", event.time().seconds()));
  }
  return events;
}

Start WithColumns(const std::map<std::string, std::string>& columns) {
  Start start;
  start.mutable_columns()->insert(columns.begin(), columns.end());
  return start;
}

Start OfKind(v1::Event::Kind kind) {
  Start start;
  start.set_event_kind(kind);
  return start;
}

TEST(EventTest, ReadsTheLayoutsOfCommonToolsWithNoOption) {
  for (const std::string file : {
           "user_id,business_id,kind,time\nu,b,click,2023-11-14 22:13:20\n",
           "USER_ID,ITEM_ID,TIMESTAMP,EVENT_TYPE,EVENT_VALUE\nu,b,1700000000,Click,\n",
           "Clicks\n\nid;Customer ID;Restaurant ID;Action;Created At\n1;u;b;Tap;1700000000123\n",
           "event_date,event_timestamp,event_name,user_id,user_pseudo_id,item_id\n"
           "20231114,1700000000123456,select_item,,u,b\n",
           "business_id,user_id,event_type,ts,latitude,address\nb,u,click,1700000000,1,Elm St\n",
           R"([{"FeedbackType": "click", "UserId": "u", "ItemId": "b", "Comment": "",
                "Timestamp": "2023-11-14T22:13:20Z"}])",
           R"({"event": "interaction", "id": "1", "type": "click", "user": "u", "item": "b", )"
           R"("timestamp": "1700000000000", "fields": []})",
           R"({"type": "track", "event": "Product Clicked", "userId": "u", "anonymousId": "a", )"
           R"("properties": {"product_id": "b", "name": "Nook", "rating": 4}, )"
           R"("sentAt": "2023-11-15", "timestamp": "2023-11-14T22:13:20.5Z"})",
       }) {
    EXPECT_THAT(EventsIn({file}), ElementsAre("u b CLICK 1700000000")) << file;
  }
}

TEST(EventTest, KnowsTheUsualWordsForKinds) {
  const auto file = [](const std::string& word) { return "user,item,event\nu,b," + word; };
  for (const auto& [word, kind] :
       std::map<std::string, std::string>{{"page_view", "VIEW"},
                                          {"view_item", "VIEW"},
                                          {"Page Visit", "VIEW"},
                                          {"Clicked", "CLICK"},
                                          {"Item\u00A0Clicked", "CLICK"},
                                          {"favorite", "SAVE"},
                                          {"add_to_wishlist", "SAVE"},
                                          {"Order Completed", "ORDER"},
                                          {"purchase", "ORDER"},
                                          {"reservation", "BOOKING"},
                                          {"tableBooked", "BOOKING"},
                                          {"check-in", "VISIT"},
                                          {"not interested", "DISMISSAL"}}) {
    EXPECT_THAT(EventsIn({file(word)}), ElementsAre("u b " + kind + " 0"));
  }
  for (const std::string word :
       {"Order Cancelled", "unsave", "予約", "Listing Visited", "item", "3"}) {
    EXPECT_THAT(Read({file(word)}), Refused("line 2: \"" + word + "\" is not a known kind"));
  }
}

TEST(EventTest, ATeamNamesItsOwnKindsAndThoseToIgnore) {
  const std::string log = R"({"event": "Menu Opened", "userId": "u", "item_id": "b"}
{"event": "like", "userId": "u", "item_id": "b"}
{"event": "Signed Up", "userId": "u"}
{"type": "identify", "messageId": "1", "userId": "u"}
{"event": "view", "userId": "u", "item_id": "b"})";
  Start start;
  (*start.mutable_event_names())["menu_opened"] = v1::Event::CLICK;
  (*start.mutable_event_names())["like"] = v1::Event::VISIT;
  EXPECT_THAT(Read({log}, start), Refused("--event-name \"Signed Up\"=KIND, where KIND is view"));
  (*start.mutable_event_names())["*"] = v1::Event::KIND_UNSPECIFIED;
  EXPECT_THAT(EventsIn({log}, start), ElementsAre("u b CLICK 0", "u b VISIT 0", "u b VIEW 0"));
  EXPECT_EQ(Ok(Read({log}, start)).summary.passed_over(0).record_count(), 2);
}

TEST(EventTest, ATableOfBookingsIsGivenItsKind) {
  const std::string bookings =
      "id,customer_id,business_id,name,phone,comment,created_at\n1,u,b,Ann,555,Hi,1700000000\n";
  const std::vector<std::string> files = {
      "business_id,user_id,name,categories\nb,owner,Nook,Thai\n",
      "business_id,user_id,stars\nb,u,5\n", "user_id,item_id,type\nu,b,view\n", bookings};
  EXPECT_THAT(EventsIn(files, OfKind(v1::Event::BOOKING)),
              ElementsAre("u b VIEW 0", "u b BOOKING 1700000000"));
  const Imported read = Ok(Read(files, OfKind(v1::Event::BOOKING)));
  EXPECT_EQ(read.businesses.at(0).name(), "Nook");
  EXPECT_EQ(read.reviews.size(), 1);
  for (const std::string file : {"user_id,item_id,weight,datetime\nu,b,1,2023-11-14\n",
                                 "customer_id,restaurant_id\nu,b\n"}) {
    EXPECT_THAT(Read({file}), Refused("--event-kind booking"));
  }
  EXPECT_THAT(Read({files[1]}, OfKind(v1::Event::BOOKING)), Refused("no file holds events"));
}

TEST(EventTest, ColumnsMayBeChosen) {
  const Start start = WithColumns({{"user_id", "who"},
                                   {"business_id", "properties.spot"},
                                   {"kind", "name"},
                                   {"time", "at"},
                                   {"event_id", "id"}});
  const std::vector<std::string> files = {
      "id,business_id,name\n1,b,Nook\n",
      R"({"id": 7, "who": "u", "name": "save", "at": 1700000000, "date": "2001-01-01", )"
      R"("properties": {"spot": "b"}})"};
  EXPECT_THAT(EventsIn(files, start), ElementsAre("u b SAVE 1700000000"));
  const Imported read = Ok(Read(files, start));
  EXPECT_EQ(read.events.at(0).event_id(), "7");
  EXPECT_EQ(read.businesses.at(0).name(), "Nook");
}

TEST(EventTest, ATimeUnderAnUnknownNameIsListedAsUnread) {
  for (const std::string file : {"user,item,kind,when\nu,b,view,2024-03-09\n",
                                 R"({"user": "u", "item": "b", "kind": "view", "when": 1})"}) {
    EXPECT_THAT(Ok(Read({file})).summary.unread_columns().at(0).names(), ElementsAre("when"));
  }
}

TEST(EventTest, AnEventsOwnIdIsNotItsBusiness) {
  EXPECT_THAT(EventsIn({"id,name\nb,Nook\n", "id,user_id,restaurant_id,kind\n1,u,b,save\n"},
                       WithColumns({{"business_id", "id"}})),
              ElementsAre("u b SAVE 0"));
}

TEST(EventTest, OtherRecordsWithSuchColumnsAreNoEvents) {
  const Imported read = Ok(Read({
      "business_id,user_id,stars,type,date,timestamp\nb,u,5,visit,2016-03-09,noon\n",
      R"({"business_id": "b", "user_id": "u", "text": "Good", "event_type": "order"})",
      "business_id,name,customer_id,type,created_at\nb,Nook,c,cafe,never\n",
      "business_id,user_id,name,address,event_type\nc,owner,Hall,1 Main St,wedding\n",
      R"({"type": "checkin", "business_id": "b", "time": ["Fri-0:2"]}
{"type": "user", "user_id": "u", "review_count": 3}
{"type": "tip", "business_id": "b", "user_id": "u", "date": "2016-03-09", "text": "Go", "likes": 0})",
  }));
  EXPECT_THAT(read.events, IsEmpty());
  EXPECT_EQ(read.reviews.size(), 2);
  EXPECT_EQ(read.businesses.size(), 2);
  EXPECT_EQ(read.summary.passed_over_size(), 3);
  EXPECT_EQ(Ok(Read({"business_id,user_id,type,rating\nb,u,visit,5\n"})).reviews.size(), 1);
}

TEST(EventTest, WholeNumbersThatPandasGaveAPointAreTheSameIds) {
  EXPECT_THAT(EventsIn({"user_id,item_id,kind\n12.0,7.0,view\nv1.0,7.05,view\n"}),
              ElementsAre("12 7 VIEW 0", "v1.0 7.05 VIEW 0"));
}

TEST(EventTest, TimesWaitForTheOrderOfDayAndMonth) {
  const std::string file = "user,item,kind,date\nu,b,save,2/1/1970\nu,b,view,\n";
  EXPECT_THAT(Read({file}), Refused("--date-order"));
  EXPECT_THAT(EventsIn({file + "u,b,visit,13/1/1970\n"}),
              ElementsAre("u b SAVE 86400", "u b VIEW 0", "u b VISIT 1036800"));
}

TEST(EventTest, BadEventsAreRefusedFromFilesAndTypedAlike) {
  const std::string header = "user_id,business_id,kind,time\n";
  EXPECT_THAT(Read({header + ",b,view,\n"}), Refused("line 2: an event needs a user_id"));
  EXPECT_THAT(Read({header + "u,,view,\n"}), Refused("business_id is missing"));
  EXPECT_THAT(Read({header + "u,b,,\n"}), Refused("no kind"));
  EXPECT_THAT(Read({header + "u,b,view,9999-01-01\n"}), Refused("time"));
  v1::Event event;
  event.set_user_id("u");
  event.set_business_id("b");
  for (const int kind : {0, 8}) {
    event.set_kind(static_cast<v1::Event::Kind>(kind));
    EXPECT_THAT(TestUpload().Record(event).FinishAndRead(), Refused("event 1: an event's kind"));
  }
}

TEST(EventTest, StandInKeysKeepRepeatsAndDoNotDependOnOrderOrFormat) {
  std::mt19937 random(1);
  std::vector<v1::Event> events(300);
  std::string table = "user_id,business_id,kind,time\n";
  for (v1::Event& event : events) {
    event.set_user_id(absl::StrCat("u", random() % 3));
    event.set_business_id(absl::StrCat("b", random() % 3));
    event.set_kind(static_cast<v1::Event::Kind>(1 + random() % 7));
    event.mutable_time()->set_seconds(1'700'000'000 + static_cast<int>(random() % 2));
    absl::StrAppend(&table, event.user_id(), ",", event.business_id(), ",",
                    v1::Event::Kind_Name(event.kind()), ",", event.time().seconds(), "\n");
  }
  std::ranges::shuffle(events, random);
  TestUpload typed;
  for (const v1::Event& event : events) typed.Record(event);
  const Imported read = Ok(Read({table}));
  EXPECT_THAT(Ok(typed.FinishAndRead()).Records(),
              testing::UnorderedElementsAreArray(read.Records()));
  std::set<std::string> keys;
  for (const v1::Event& event : read.events) keys.insert(event.event_id());
  EXPECT_EQ(keys.size(), events.size());
}

}  // namespace
}  // namespace maitre
