// Made-up records in the layout of each source, beside the clean records that they must equal.
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/ingest/layouts/layout.h"
#include "engine/records/business.h"
#include "tests/engine/ingest/test_upload.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Single quotes stand for double ones.
std::string Json(const std::string& text) { return absl::StrReplaceAll(text, {{"'", "\""}}); }

// The records of a file, without their attributes.
std::vector<std::string> PlainRecords(const std::string& file) {
  Imported read = Ok(ReadText(file));
  for (v1::Business& business : read.businesses) {
    business.clear_attributes();
    business.set_is_restaurant(IsRestaurant(business));
  }
  return read.Records();
}

void ExpectSame(const std::string& file, const std::string& clean) {
  EXPECT_EQ(PlainRecords(file), PlainRecords(Json(clean))) << file;
}

std::map<std::string, std::string> AttributesIn(const std::string& file) {
  const Imported read = Ok(ReadText(file));
  std::map<std::string, std::string> attributes;
  for (const auto& [name, value] : read.businesses.at(0).attributes()) {
    if (!value.empty()) attributes[name] = value;
  }
  return attributes;
}

const std::string kNook =
    "{'business_id': 'p', 'name': 'Nook', 'address': '1 Elm St', 'city': 'Ashby', 'state': 'VT', "
    "'postal_code': '05001', 'latitude': 10.5, 'longitude': 20.5, 'categories': 'Thai', "
    "'hours': 'Mo 11:00-22:00; Su 18:00-01:00'}\n";
const std::string kReview =
    "{'business_id': 'p', 'review_id': 'r', 'user_id': '7', 'stars': 4, 'text': 'Good', "
    "'date': 1700000000}\n";

TEST(SourcesTest, BuiltInLayoutsParseAndEndWithTheUsualOne) {
  EXPECT_TRUE(BuiltInLayouts().back().is_usual());
  EXPECT_EQ(std::ranges::count_if(BuiltInLayouts(), &Layout::is_usual), 1);
}

TEST(SourcesTest, GooglePlaces) {
  ExpectSame(Json(R"({'places': [{'name': 'places/p', 'displayName': {'text': 'Nook'},
      'formattedAddress': '1 Elm St', 'types': ['Thai'], 'rating': 2.5,
      'addressComponents': [{'longText': 'Ashby', 'types': ['locality', 'political']},
        {'longText': 'Vermont', 'shortText': 'VT', 'types': ['administrative_area_level_1']},
        {'longText': '05001', 'types': ['postal_code']}],
      'location': {'latitude': 10.5, 'longitude': 20.5},
      'regularOpeningHours': {'periods': [
        {'open': {'hour': 18}, 'close': {'day': 1, 'hour': 1}},
        {'open': {'day': 1, 'hour': 11, 'minute': 0}, 'close': {'day': 1, 'hour': 22}}]},
      'reviews': [{'name': 'r', 'rating': 4, 'text': {'text': 'Bon'}, 'originalText': {'text': 'Good'},
        'authorAttribution': {'uri': 'https://maps.example/contrib/7/reviews'},
        'publishTime': '2023-11-14T22:13:20.123456789Z'}]}],
    'nextPageToken': 'x'})"),
             kNook + kReview);
}

TEST(SourcesTest, LegacyGooglePlaces) {
  for (const std::string hours :
       {"'periods': [{'open': {'day': 0, 'time': '1800'}, 'close': {'day': 1, 'time': '0100'}}, "
        "{'open': {'day': 1, 'time': '1100'}, 'close': {'day': 1, 'time': '2200'}}]",
        "'weekday_text': ['Monday: 11:00 AM – 10:00 PM', 'Sunday: 6:00 PM – 1:00 AM']"}) {
    ExpectSame(Json(R"({'html_attributions': [], 'result': {'place_id': 'p', 'name': 'Nook',
        'vicinity': '1 Elm St', 'types': ['Thai'], 'geometry': {'location': {'lat': 10.5, 'lng': 20.5}},
        'address_components': [{'long_name': 'Ashby', 'types': ['postal_town']},
          {'short_name': 'VT', 'types': ['administrative_area_level_1']},
          {'long_name': '05001', 'types': ['postal_code']}],
        'opening_hours': {'open_now': true, )" +
                    hours + "}}, 'status': 'OK'}"),
               kNook);
  }
  ExpectSame(
      Json("{'results': [{'place_id': 'p', 'name': 'Nook', 'types': ['cafe'], "
           "'opening_hours': {'open_now': true}, 'business_status': 'CLOSED_PERMANENTLY'}]}"),
      "{'business_id': 'p', 'name': 'Nook', 'categories': 'cafe', 'is_open': 0}");
  EXPECT_THAT(PlainRecords(Json("{'results': [], 'status': 'ZERO_RESULTS'}")), IsEmpty());
}

TEST(SourcesTest, APeriodMayNeverEndOrLastForDays) {
  const auto place = [](const std::string& periods) {
    return Json("{'id': 'p', 'regularOpeningHours': {'periods': [" + periods + "]}}");
  };
  ExpectSame(place("{'open': {'day': 0, 'hour': 0}}"), "{'business_id': 'p', 'hours': '24/7'}");
  ExpectSame(place("{'open': {'day': 6, 'hour': 9}, 'close': {'day': 2, 'hour': 2}}"),
             "{'business_id': 'p', 'hours': 'Mo,Su 00:00-24:00; Tu 00:00-02:00; Sa 09:00-24:00'}");
  EXPECT_THAT(ReadText(place("{'open': {'day': 7}}")), Refused("0 for Sunday"));
}

TEST(SourcesTest, BusinessProfileAndTakeout) {
  const std::string review =
      "'starRating': 'FOUR', 'comment': 'Good', 'createTime': '2023-11-14T22:13:20Z', "
      "'reviewer': {'displayName': 'Al'}, 'reviewReply': {'comment': 'Thanks'}";
  for (const std::string& file :
       {"{'reviews': [{'name': 'accounts/1/locations/2/reviews/r', " + review + "}]}",
        "{'locationReviews': [{'name': 'accounts/1/locations/2', 'review': {'reviewId': 'r', " +
            review + "}}]}"}) {
    ExpectSame(Json(file),
               "{'business_id': 'accounts/1/locations/2', 'review_id': 'r', 'stars': 4, "
               "'text': 'Good', 'date': 1700000000}");
  }
  ExpectSame(Json(R"({'type': 'FeatureCollection', 'features': [{'type': 'Feature',
      'geometry': {'coordinates': [20.5, 10.5], 'type': 'Point'},
      'properties': {'date': '2023-11-14', 'five_star_rating_published': 4, 'google_maps_url': 'u',
                     'location': {'address': '1 Elm St', 'name': 'Nook'}}}]})"),
             "{'business_id': 'u', 'name': 'Nook', 'address': '1 Elm St', 'latitude': 10.5, "
             "'longitude': 20.5}\n{'business_id': 'u', 'stars': 4, 'date': '2023-11-14'}");
}

TEST(SourcesTest, AReviewersNameIsNoRestaurants) {
  ExpectSame(
      Json("{'user_id': '7', 'name': 'Al', 'time': 1700000000000, 'rating': 4, "
           "'text': 'Good', 'resp': {'text': 'Thanks'}, 'gmap_id': 'p'}"),
      "{'business_id': 'p', 'user_id': '7', 'stars': 4, 'text': 'Good', 'date': 1700000000}");
  ExpectSame(Json("[{'placeId': 'p', 'title': 'Nook', 'name': 'Al', 'totalScore': 2.5, 'stars': 4, "
                  "'rating': null, 'text': 'Good', 'reviewId': 'r', 'reviewerId': '7', "
                  "'publishedAtDate': '2023-11-14T22:13:20.000Z'}]"),
             "{'business_id': 'p', 'name': 'Nook'}\n" + kReview);
  ExpectSame(
      "name,google_id,place_id,rating,reviews,review_id,author_title,author_id,review_text,"
      "review_rating,review_timestamp\nNook,g,p,2.5,9,r,Al,7,Good,4,1700000000\n",
      "{'business_id': 'p', 'name': 'Nook'}\n" + kReview);
}

TEST(SourcesTest, ApifysFlattenedTable) {
  const std::string table =
      "additionalInfo/Service options/0/Delivery,categories/0,categories/1,city,imageUrls/0,"
      "imageUrls/1,location/lat,location/lng,openingHours/0/day,openingHours/0/hours,"
      "openingHours/1/day,openingHours/1/hours,openingHours/2/day,openingHours/2/hours,placeId,"
      "postalCode,reviews/0/name,reviews/0/publishedAtDate,reviews/0/reviewId,reviews/0/reviewerId,"
      "reviews/0/stars,reviews/0/text,reviews/1/stars,state,street,title,totalScore\n"
      "true,Thai,,Ashby,a,b,10.5,20.5,Sunday,6 PM to 1 AM,Monday,11 AM to 10 PM,,,p,05001,Al,"
      "2023-11-14T22:13:20Z,r,7,4,Good,,VT,1 Elm St,Nook,2.5\n";
  ExpectSame(table, kNook + kReview);
  EXPECT_THAT(AttributesIn(table), ElementsAre(testing::Pair("Service options.Delivery", "true")));
  EXPECT_THAT(Ok(ReadText(table)).summary.unread_columns(0).names(),
              ElementsAre("imageUrls", "totalScore", "reviews.name"));
}

TEST(SourcesTest, ScrapersPutJsonOrPythonInCells) {
  ExpectSame(
      "title,category,open_hours,review_rating,latitude,longitude,cid,status,complete_address\n"
      R"(Nook,Thai,"{""Monday"":[""11 am–10 pm""],""Sunday"":[""6 pm–1 am""]}",2.5,10.5,20.5,p,)"
      R"(Closed,"{""street"":""1 Elm St"",""city"":""Ashby"",""postal_code"":""05001"",)"
      R"(""state"":""VT""}")",
      kNook);
  ExpectSame(
      "name,subtypes,type,street,city,postal_code,state,latitude,longitude,reviews,working_hours,"
      "place_id,google_id\nNook,Thai,Thai,1 Elm St,Ashby,05001,VT,10.5,20.5,9,"
      "\"{'Monday': '11AM-10PM', 'Friday': 'Closed', 'Sunday': '6PM-1AM'}\",p,g\n",
      kNook);
}

TEST(SourcesTest, YelpsApiCountsDaysFromMonday) {
  for (const std::string key : {"hours", "business_hours"}) {
    ExpectSame(Json(R"({'businesses': [{'id': 'p', 'alias': 'nook', 'name': 'Nook',
        'categories': [{'alias': 'thai', 'title': 'Thai'}], 'is_closed': false,
        'coordinates': {'latitude': 10.5, 'longitude': 20.5},
        'location': {'address1': '1 Elm St', 'city': 'Ashby', 'zip_code': '05001', 'state': 'VT'},
        ')" + key + R"(': [{'hours_type': 'REGULAR', 'open': [
          {'day': 0, 'start': '1100', 'end': '2200'}, {'day': 6, 'start': '1800', 'end': '0100'}]}]}],
      'total': 1, 'region': {'center': {'latitude': 1, 'longitude': 2}}})"),
               kNook);
  }
}

const std::string kTags =
    "'name': 'Nook', 'addr:housenumber': '1', 'addr:street': 'Elm St', 'addr_city': 'Ashby', "
    "'addr:state': 'VT', 'addr:postcode': '05001', 'cuisine': 'Thai', 'stars': '3', "
    "'opening_hours': 'Mo 11:00-22:00; Su 18:00-01:00'";

TEST(SourcesTest, EachFormOfOpenStreetMap) {
  const std::string square =
      "'geometry': {'type': 'Polygon', 'coordinates': [[[20, 10], [21, 10], [21, 11], [20, 10]]]}";
  const std::string way =
      "{'version': 0.6, 'elements': [{'type': 'way', 'id': 1, 'tags': {" + kTags;
  for (const std::string& file : {
           "{'type': 'Feature', 'id': 'way/1', 'properties': {" + kTags + "}, " + square + "}",
           "\x1E{'type': 'Feature', 'properties': {'@type': 'way', '@id': 1, " + kTags + "}, " +
               square + "}\n",
           "{'type': 'FeatureCollection', 'name': 'x', 'features': [\n{'type': 'Feature', 'id': 0, "
           "'properties': {'osm_id': 1, 'osm_type': 'way', " +
               kTags + "}, " + square + "}\n]}",
           way + "}, 'center': {'lat': 10.5, 'lon': 20.5}}]}",
           way + "}, 'geometry': [{'lat': 10, 'lon': 20}, {'lat': 11, 'lon': 21}]}]}",
           way + "}, 'nodes': [5, 6]}, {'type': 'node', 'id': 5, 'lat': 10, 'lon': 20}, "
                 "{'type': 'node', 'id': 6, 'lat': 11, 'lon': 21}]}",
       }) {
    ExpectSame(Json(file), absl::StrReplaceAll(kNook, {{"'p'", "'way/1'"}}));
  }
}

TEST(SourcesTest, AMapSavedByPandasOrOgr) {
  const std::string clean =
      "{'business_id': 'node/1', 'name': 'Nook', 'categories': 'cafe', 'hours': '24/7', "
      "'latitude': 10.5, 'longitude': 20.5}";
  for (const std::string file :
       {",type,id,lat,lon,tags\n0,node,1,10.5,20.5,\"{'amenity': 'cafe', 'name': 'Nook', "
        "'opening_hours': '24/7'}\"\n1,node,2,1,2,\n",
        "type,id,properties.amenity,properties.name,properties.opening_hours,geometry.coordinates\n"
        "Feature,node/1,cafe,Nook,24/7,\"[20.5, 10.5]\"\n",
        "osm_id,name,other_tags,geometry\nnode/1,Nook,"
        R"csv("""amenity""=>""cafe"",""opening_hours""=>""24/7""",POINT (20.5 10.5))csv"}) {
    ExpectSame(file, clean);
  }
  EXPECT_THAT(ReadText(Json("{'elements': [], 'remark': 'runtime error: Query timed out'}")),
              Refused("timed out"));
}

TEST(SourcesTest, AWrapperMayHaveAnIdOfItsOwn) {
  ExpectSame(Json("{'id': 'job', 'status': 'Success', 'data': [[{'name': 'Nook', 'google_id': 'p', "
                  "'reviews_data': [{'review_text': 'Good<br>food'}]}]]}"),
             "{'business_id': 'p', 'name': 'Nook'}\n{'business_id': 'p', 'text': 'Good\\nfood'}");
}

TEST(SourcesTest, SchemaOrgClosesADayFromMidnightToMidnight) {
  const auto place = [](const std::string& more) {
    return Json(
        "{'@id': 'p', 'name': 'Nook', 'address': {'streetAddress': '1 Elm St'}, "
        "'openingHoursSpecification': ["
        "{'dayOfWeek': 'Monday', 'opens': '09:00', 'closes': '17:00'}, "
        "{'dayOfWeek': 'Tuesday', 'opens': '00:00', 'closes': '00:00'" +
        more + "}]}");
  };
  ExpectSame(
      place(""),
      "{'business_id': 'p', 'name': 'Nook', 'address': '1 Elm St', 'hours': 'Mo 09:00-17:00'}");
  EXPECT_THAT(ReadText(place(", 'validThrough': '2024-12-25'")), Refused("no ordinary week"));
}

TEST(SourcesTest, HoursThatAMapperMistypedAreKeptAsText) {
  const Imported read = Ok(ReadText("@id,amenity,opening_hours\n1,cafe,ask inside\n"));
  EXPECT_EQ(read.businesses.at(0).hours_text(), "ask inside");
  EXPECT_THAT(read.summary.bad_fields(), ElementsAre(testing::StartsWith("f.json: line 2: hours")));
  EXPECT_THAT(ReadText("business_id,opening_hours\n1,ask inside\n"), Refused("--skip-bad-rows"));
}

TEST(SourcesTest, ASourcesTypesSayWhatIsARestaurant) {
  const auto counts = [](const std::string& categories) {
    const std::string place = Json("{'gmap_id': 'p', 'category': [" + categories + "]}");
    return IsRestaurant(Ok(ReadText(place)).businesses.at(0));
  };
  for (const char* each :
       {"'Pizza restaurant'", "'Gas station', 'Cafe'", "'fast_food'", "'Tex-Mex'",
        "'Restaurante italiano'", "'Ресторан'", "'ラーメン屋'", ""}) {
    EXPECT_TRUE(counts(each)) << each;
  }
  for (const char* each : {"'Dentist'", "'Restaurant supply store'", "'Internet cafe'",
                           "'Public library'", "'Chinese supermarket'", "'bar', 'food'"}) {
    EXPECT_FALSE(counts(each)) << each;
  }
  const auto yelp = [](const std::string& categories) {
    return IsRestaurant(Ok(ReadText("business_id;categories\nb;" + categories)).businesses.at(0));
  };
  EXPECT_TRUE(yelp("Food, Mexican, Fast Food"));
  EXPECT_TRUE(yelp("Small plates"));
  EXPECT_FALSE(yelp("Food, Coffee & Tea"));
  EXPECT_FALSE(yelp("Pubs, Bars, Nightlife"));
}

TEST(SourcesTest, PlainFieldsAreKept) {
  EXPECT_EQ(AttributesIn("business_id,name,Price Range,WiFi,stars,city,menu\n"
                         "b,Nook,2.0,TRUE,4.5,Ashby,[1]\n"),
            (std::map<std::string, std::string>{{"price", "2"}, {"WiFi", "true"}}));
  const std::map<std::string, std::string> yelp = {{"WiFi", "free"}, {"Parking.lot", "false"}};
  for (const std::string attributes :
       {R"({"WiFi": "free", "Parking": {"lot": false}})",
        R"({"WiFi": "u'free'", "Parking": "{'lot': False}", "Music": "None"})",
        R"(["WiFi: free", "Parking: {'lot': False}"])"}) {
    EXPECT_EQ(AttributesIn(R"({"business_id": "b", "attributes": )" + attributes + "}"), yelp);
  }
}

TEST(SourcesTest, WhatIsNotReadIsListed) {
  const Imported read = Ok(ReadText(Json(
      "{'business_id': 'b', 'name': 'Nook', 'menu': ['a'], 'about': '" + std::string(1001, 'x') +
      "', 'location': {'lat': 1, 'lng': 2, 'floor': 3}, 'reviews': 12}\n"
      "{'business_id': 'b', 'text': 'Good', 'useful': 3}")));
  EXPECT_THAT(
      read.summary.unread_columns(0).names(),
      testing::UnorderedElementsAre("menu", "about", "location.floor", "reviews", "useful"));
}

// A long list is read piece by piece, and a short one whole.
TEST(SourcesTest, AWrapperOfAnySizeGivesItsRecords) {
  std::mt19937 random(1);
  for (const int count : {0, 3, 3000}) {
    std::vector<std::string> features;
    for (int i = 0; i < count; ++i) {
      features.push_back(absl::StrCat(R"({"id": )", i, R"(, "amenity": "cafe", "name": "]}\"[{)",
                                      std::string(random() % 999, 'x'), R"("})"));
    }
    const std::string file = absl::StrCat(R"({"bbox": [1, 2], "features": [)",
                                          absl::StrJoin(features, ","), R"(], "crs": {"a": 1}})");
    const Imported read = Ok(TestUpload().File("f", file, 1 + random() % 70'000).FinishAndRead());
    EXPECT_EQ(read.Records(), Ok(ReadText(absl::StrJoin(features, "\n"))).Records());
    EXPECT_THAT(read.summary.unread_columns(0).names(), testing::IsSupersetOf({"bbox", "crs"}));
    if (count == 0) continue;
    EXPECT_THAT(ReadText(absl::StrReplaceAll(file, {{R"("id": 2,)", ""}})),
                Refused("line 1: features[2]: business_id is missing"));
    EXPECT_THAT(ReadText(file.substr(0, file.size() - 30)), Refused("cut off"));
  }
}

TEST(SourcesTest, APlaceWithManyReviewsIsNoWrapper) {
  const std::vector<std::string> reviews(3000,
                                         "{'stars': 4, 'text': '" + std::string(500, 'x') + "'}");
  const Imported read =
      Ok(ReadText(Json("[{'placeId': 'p', 'title': 'Nook', 'totalScore': 4, "
                       "'reviews': [" +
                       absl::StrJoin(reviews, ",") + "]}]")));
  EXPECT_EQ(read.reviews.size(), reviews.size());
  EXPECT_EQ(read.businesses.size(), 1);
}

TEST(SourcesTest, NestingHasLimits) {
  const std::string values = absl::StrJoin(std::vector<int>(1'000'001), ",");
  EXPECT_THAT(ReadText(R"({"business_id": "b", "x": [)" + values + "]}"),
              Refused("1000000 values"));
  EXPECT_THAT(ReadText("business_id,hours\nb," + std::string(200, '[') + std::string(200, ']')),
              Refused("is not a list"));
  EXPECT_THAT(ReadText(Json("{'a': {'b': {'c': {'d': {'e': [{'business_id': 'b'}]}}}}}")),
              Refused("neither a business"));
}

TEST(SourcesTest, AMalformedLayoutIsRefused) {
  for (const auto& [path, cause] :
       std::map<std::string, std::string>{{"a..b", "lacks a name"},
                                          {"a[b", "never closed"},
                                          {"{a", "never closed"},
                                          {"a ~ (", "regular expression"},
                                          {"a ~ b", "a group"}}) {
    TestUpload upload;
    v1::Layout& layout = *upload.start.add_layouts();
    layout.set_name("mine");
    layout.mutable_business()->add_name(path);
    EXPECT_THAT(upload.FinishAndRead(), Refused(cause));
  }
}

}  // namespace
}  // namespace maitre
