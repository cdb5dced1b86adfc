#include "engine/records/hours_text/read_hours.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/records/osm_hours.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

using testing::ElementsAre;
using Cases = std::initializer_list<std::pair<const char*, const char*>>;

// The week in OpenStreetMap's notation and what was noted of it, or the error.
std::string Spell(const absl::StatusOr<WrittenHours>& hours) {
  if (!hours.ok()) return std::string(hours.status().message());
  return absl::StrCat(
      hours->never_open ? "never" : FormatOsmHours(hours->intervals, hours->unknown_days),
      hours->rules_set_aside > 0 ? absl::StrCat(" +", hours->rules_set_aside) : "",
      hours->mended_slip ? " slip" : "");
}

void ExpectWeeks(Cases cases) {
  for (const auto& [text, week] : cases) EXPECT_EQ(Spell(ReadHours(text)), week) << text;
}

std::string OfEntries(const std::vector<std::string>& entries) {
  return Spell(ReadHoursEntries(entries));
}

auto Refused(const char* cause) { return Fails(absl::StatusCode::kInvalidArgument, cause); }

TEST(ReadHoursTest, ReadsRulesForDays) {
  ExpectWeeks({
      {"24/7", "24/7"},
      {"Mo-Su 00:00-24:00", "24/7"},
      {"9:00-17:00; We off;", "Mo-Tu,Th-Su 09:00-17:00"},
      {"sa-mo, we 11:00 - 24:00", "Mo,We,Sa-Su 11:00-24:00"},
      {"Mo-Tu 09:00-12:00; Tu 14:00-18:00", "Mo 09:00-12:00; Tu 14:00-18:00"},
      {"Mo 09:00-12:00, Mo 14:00-18:00", "Mo 09:00-12:00,14:00-18:00"},
      {"Tu 09:00-12:00; Mo unknown", "Mo unknown; Tu 09:00-12:00"},
      {"Mo unknown, Mo 09:00-12:00", "Mo 09:00-12:00"},
      {"Mon-Fri 9:00-17:00; Wed 18:00-20:00", "Mo-Tu,Th-Fr 09:00-17:00; We 18:00-20:00"},
      {"Sa 12:00-02:00; Su off", "Sa 12:00-02:00"},
      {"Mo-Tu 10:00-20:00; Tu 12:00-14:00 off", "Mo 10:00-20:00; Tu 10:00-12:00,14:00-20:00"},
      {"Sa 20:00-04:00; Su 02:00-06:00 off", "Sa 20:00-02:00"},
      {"Fr 18:00-26:00 open", "Fr 18:00-02:00"},
      {"Su 10:00-38:00", "Mo 00:00-14:00; Su 10:00-24:00"},
      {"Fr 24:00-26:00", "Sa 00:00-02:00"},
      {"Jan-Dec: Mo 08:00-22:00", "Mo 08:00-22:00"},
      {"Mo 10:00-14:00 || Mo-Tu 12:00-18:00 || closed", "Mo 10:00-18:00; Tu 12:00-18:00"},
      {"Mo 10:00-14:00 || unknown", "Tu-Su unknown; Mo 10:00-14:00"},
  });
}

TEST(ReadHoursTest, ReadsEachSpellingOfAShift) {
  for (const char* shift :
       {"11:30 AM–10 PM", "11:30\u202Fam\u2009\u2013\u200910\u00A0pm", "11:30 a.m. to 10 p.m.",
        "11:30–10 pm", "11.30-22.00", "11h30-22h", "11 h 30 — 22 h 00", "1130-2200", "1130am-10pm",
        "11:30a-10p", "11:30:00.000-21:59:59", "from 11:30 until 22:00", "11:30−22",
        "11:30 -- 22:00", "１１：３０～２２：００", "11:30am-22:00", "\u200E11:30-22:00;",
        "open 11:30-22:00 hrs"}) {
    EXPECT_EQ(Spell(ReadHours(absl::StrCat("Tue ", shift))), "Tu 11:30-22:00") << shift;
  }
}

TEST(ReadHoursTest, GivesAnOpeningTimeItsHalfOfTheDay) {
  ExpectWeeks({
      {"Mo 12–3 pm, 5:30–10 pm", "Mo 12:00-15:00,17:30-22:00"},
      {"Mo 1-7PM", "Mo 13:00-19:00"},
      {"Mo 11–2 pm", "Mo 11:00-14:00"},
      {"Mo 11-11pm", "Mo 11:00-23:00"},
      {"Mo 12-6AM,2PM-12AM", "Mo 00:00-06:00,14:00-24:00"},
      {"Mo 6-2am", "Mo 18:00-02:00"},
      {"Mo 09:00-2am", "Mo 09:00-02:00"},
      {"Mo 9-noon, 5-midnight", "Mo 09:00-12:00,17:00-24:00"},
      {"Mo 12 Noon to 12 Midnight", "Mo 12:00-24:00"},
      {"Mo 9-12, 14-18", "Mo 09:00-12:00,14:00-18:00"},
      {"Mo 10-24h", "Mo 10:00-24:00"},
      {"Mo 11h-14h 18h-22h", "Mo 11:00-14:00,18:00-22:00"},
      {"Mo 9:0-5:0", "Mo 09:00-05:00"},
      {"Mo 1900-2030", "Mo 19:00-20:30"},
  });
}

TEST(ReadHoursTest, RefusesTimesThatCouldBeMorningOrEvening) {
  for (const char* text : {"9-5", "Mo 8-11", "7am-10", "11-2am", "11-midnight", "05:00-10:00 PM",
                           "11am-2pm, 5:00-10:00", "11:30-2:30, 5:30-10:00"}) {
    EXPECT_THAT(ReadHours(text), Refused("could be before or after noon")) << text;
  }
}

TEST(ReadHoursTest, ReadsWhatSitesAndPeopleWrite) {
  ExpectWeeks({
      {"12noon to 3:30pm, 6:30pm to 11:30pm (Mon-Sun)", "Mo-Su 12:00-15:30,18:30-23:30"},
      {"1pm to 4pm (Mon, Wed), Closed (Thu),12noon to 9pm (Sun), Tue Closed",
       "Mo,We 13:00-16:00; Su 12:00-21:00"},
      {"Sunday:Closed|Monday:1-7PM|Tuesday:Open 24 hours", "Mo 13:00-19:00; Tu 00:00-24:00"},
      {"Monday: 11 AM – 2 PM\r\nMonday: 1 – 9 PM", "Mo 11:00-14:00,13:00-21:00"},
      {"Monday, 11 AM to 2 PM, Tuesday, Closed. Hide open hours for the week", "Mo 11:00-14:00"},
      {"Sun\n11:00 AM - 3:00 PM\n6:00 PM - 10:00 PM\nMon\nClosed\nTue\n24 hours",
       "Tu 00:00-24:00; Su 11:00-15:00,18:00-22:00"},
      {"Mon;Tue;Wed; 11:00-22:00;", "Mo-We 11:00-22:00"},
      {"Monday None; Tuesday: ; Wednesday ; Thursday 9:00-17:00", "Th 09:00-17:00"},
      {"Open daily 11am-10pm, Sun 12pm-8pm", "Mo-Sa 11:00-22:00; Su 12:00-20:00"},
      {"Daily except Mondays 11am-10pm", "Tu-Su 11:00-22:00"},
      {"11am-10pm (closed on Mondays)", "Tu-Su 11:00-22:00"},
      {"Mon-Sun 11am-10pm closed Monday", "Tu-Su 11:00-22:00"},
      {"Closed Sunday, Mon thru Sat 9am-5pm", "Mo-Sa 09:00-17:00"},
      {"9am-5pm weekdays, Sat & Sun - 10am-2pm", "Mo-Fr 09:00-17:00; Sa-Su 10:00-14:00"},
      {"Mon-Fri (9am-5pm), Sat (Closed), Sun (4th of July) 1-2pm",
       "Mo-Fr 09:00-17:00; Su 13:00-14:00 +1"},
      {"11am-10pm, Mon-Sat", "Mo-Sa 11:00-22:00"},
      {"11:00-22:00 Mo off", "Tu-Su 11:00-22:00"},
      {"Mon: 11am-9pm / Fri: 11am-10pm", "Mo 11:00-21:00; Fr 11:00-22:00"},
      {"Hours: Mon 9am-5pm. Tues 10am-2pm.", "Mo 09:00-17:00; Tu 10:00-14:00"},
      {"Lunch: Mo-Tu 12-2pm; Dinner: Tu 6-9pm", "Mo 12:00-14:00; Tu 12:00-14:00,18:00-21:00"},
  });
}

TEST(ReadHoursTest, ReadsOtherLanguages) {
  for (const char* text : {
           "Montag: 11:00–22:00 Uhr; Dienstag: Geschlossen; Mittwoch: 24 Stunden geöffnet",
           "lunes: De 11 a. m. a 10 p. m.; martes: Cerrado; MIERCOLES: Abierto las 24 horas",
           "lun. 11h à 22h, mar. fermé, mer. Ouvert 24h/24",
           "segunda-feira: 11:00 às 22:00; terça: Fechado; quarta-feira: Atendimento 24 horas",
           "lunedì dalle 11 alle 22; martedì Chiuso; mercoledì Aperto 24 ore su 24",
           "понедельник: с 11:00 до 22:00; вторник: Закрыто; среда: Круглосуточно",
           "Pazartesi 11:00–22:00; SALI Kapalı; Çarşamba 24 saat açık",
           "Senin 11.00–22.00; Selasa Tutup; Rabu Buka 24 jam",
           "Thứ Hai 11:00–22:00; Thứ Ba Đóng cửa; Wednesday Mở cửa cả ngày",
           "วันจันทร์ 11:00–22:00 น.; วันอังคาร ปิดทำการ; วันพุธ เปิด 24 ชั่วโมง",
           "月曜日: 11時00分～22時00分、火曜日: 定休日、水曜日: 24 時間営業",
           "월요일: 오전 11:00 ~ 오후 10:00; 화요일: 휴무일; 수요일: 24시간 영업",
           "星期一上午11:00至下午10:00，星期二休息，星期三24 小時營業",
           "الاثنين: ١١:٠٠ص–١٠:٠٠م، الثلاثاء: مغلق، الأربعاء: نعمل على مدار 24 ساعة",
       }) {
    EXPECT_EQ(Spell(ReadHours(text)), "Mo 11:00-22:00; We 00:00-24:00") << text;
  }
  ExpectWeeks({
      {"월요일: 오후 5:00~10:00", "Mo 17:00-22:00"},
      {"sábados de 10:00 a 14:00", "Sa 10:00-14:00"},
      {"ma-to 10-18", "Mo-Th 10:00-18:00"},
      {"Mo-Fr 10-18; So 12-16", "Mo-Fr 10:00-18:00; Su 12:00-16:00"},
      {"Po-Pá 10-18; So 12-16", "Mo-Fr 10:00-18:00; Sa 12:00-16:00"},
  });
  EXPECT_THAT(ReadHours("So 12:00-16:00"), Refused("different days in different languages"));
  EXPECT_THAT(ReadHours("11:00-22:00 (excepto lunes)"), Refused("at \"(excepto lunes)\""));
}

TEST(ReadHoursTest, SetsAsideWhatNoOrdinaryWeekHolds) {
  for (const char* extra : {"; PH off",
                            "; SH Mo-Fr 10:00-12:00",
                            "; PH -1 day 10:00-12:00",
                            "; Dec 24-26,Jan 01 off",
                            "; Dec 24,31 10:00-12:00",
                            ", 25 Dec closed",
                            "; easter -2 days-easter +1 day off",
                            "; Su[1,-1] 10:00-12:00",
                            "; Nov Th[4] off",
                            "; week 28-31 off",
                            "; Jul 15-Aug 15: off",
                            "; 2020 Mar 01-2021 Nov 30 off",
                            "; 2020-2022 Sa 10:00-12:00",
                            "; Dec 25 -Su off",
                            "; summer 10:00-12:00",
                            "; Sa,PH,Dec 24 off",
                            "; \"Kitchen\": Mo 12:00-13:00",
                            "+",
                            " \"kitchen; until 20:00\"",
                            " (last orders 20:30)",
                            "; \"call first\"",
                            " || \"by appointment\""}) {
    EXPECT_EQ(Spell(ReadHours(absl::StrCat("Mo-Fr 11:00-21:00", extra))), "Mo-Fr 11:00-21:00 +1")
        << extra;
  }
  ExpectWeeks({
      {"PH,Tu-Su 12:00-22:00; Dec 25 off", "Tu-Su 12:00-22:00 +2"},
      {"Th-Sa 18:00+", "Th-Sa unknown +1"},
      {"Mo 11:00-14:00,18:00-late; Tu 11:00-14:00", "Mo unknown; Tu 11:00-14:00 +1"},
      {"Mo 18:00+, Mo 11:00-14:00", "Mo unknown +1"},
      {"Su (sunrise+01:00)-sunset", "Su unknown +1"},
      {"Mo-Tu 10:00-22:00; Mo 12:00-14:00 \"lunch\"", "Mo unknown; Tu 10:00-22:00 +1"},
      {"We-Sa", "We-Sa unknown +1"},
      {"Mo 10:00-12:00; Sa open; Su \"ask\"", "Sa-Su unknown; Mo 10:00-12:00 +2"},
      {"\"by appointment\"", " +1"},
      {"PH off", " +1"},
  });
}

TEST(ReadHoursTest, TakesTheSeasonInWhichItIsOpenLongest) {
  ExpectWeeks({
      {"Nov-Feb Mo 11:00-15:00; Mar-Oct Mo 11:00-23:00", "Mo 11:00-23:00 +2"},
      {"Mo 11:00-15:00; Jun-Aug Mo 18:00-23:00", "Mo 11:00-15:00 +1"},
      {"Mo 11:00-15:00; Mar Su[-1]-Oct Su[-1] Mo 11:00-23:00", "Mo 11:00-23:00 +1"},
      {"Jun-Aug: Fr 16:00-22:00", "Fr 16:00-22:00 +1"},
      {"11:00-22:00; Sep 25-Apr 30 off", "Mo-Su 11:00-22:00 +1"},
      {"week 01-10 Mo 09:00-10:00; week 11-50 Mo 09:00-11:00", "Mo 09:00-11:00 +2"},
      {"off; Dec 20-31 10:00-14:00", " +1"},
  });
}

TEST(ReadHoursTest, ADayIsUnknownIfGoogleShowsItsHolidayHours) {
  EXPECT_EQ(OfEntries({"Monday (Labor Day) 11 AM–10 PM, Hours might differ",
                       "Tuesday (St. Someone's Day): 11 AM–10 PM", "Thursday (Thanksgiving) Closed",
                       "Friday (Good Friday) 9 AM–1 PM\nHoliday hours"}),
            "Th-Fr unknown; Mo-Tu 11:00-22:00 +4");
}

TEST(ReadHoursTest, OnlySevenClosedDaysAreNeverOpen) {
  ExpectWeeks({{"closed", "never"},
               {"Mo-Su off", "never"},
               {"Mo-Fr off; weekends closed", "never"},
               {"Temporarily closed", "never +1"},
               {"Mo 10:00-12:00; off \"rebuilding\"", "never +1"},
               {"Mo-Su off; PH 10:00-12:00", " +1"},
               {"Mo-Sa off", ""}});
  std::vector<std::string> closed;
  std::vector<std::string> missing;
  for (const char* day : {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}) {
    closed.push_back(absl::StrCat(day, " Closed"));
    missing.push_back(absl::StrCat(day, missing.size() % 2 == 0 ? " N/A" : " "));
  }
  EXPECT_EQ(OfEntries(closed), "never");
  EXPECT_EQ(OfEntries(missing), "");
}

TEST(ReadHoursTest, NoSlipLosesTheLunch) {
  ExpectWeeks({
      {"We-Sa 12:00-14:00; 18:30-21:30", "We-Sa 12:00-14:00,18:30-21:30 slip"},
      {"12:00-14:00; 18:30-21:30", "Mo-Su 12:00-14:00,18:30-21:30 slip"},
      {"12:00-14:00; Su off; 18:30-21:30", "Mo-Sa 12:00-14:00,18:30-21:30 slip"},
      {"Mo 12:00-14:00; Mo-Tu 18:00-21:00", "Mo 12:00-14:00,18:00-21:00; Tu 18:00-21:00 slip"},
      {"Mo 18:00-21:00; Tu-We 18:00-22:00; Mo-Tu 12:00-14:00",
       "Mo 12:00-14:00,18:00-21:00; Tu 12:00-14:00,18:00-22:00; We 18:00-22:00 slip"},
      {"Mo off; 11:00-22:00", "Tu-Su 11:00-22:00 slip"},
      {"Su 12:00-20:00; 11:00-22:00", "Mo-Sa 11:00-22:00; Su 12:00-20:00 slip"},
  });
  EXPECT_THAT(ReadHours("Daily 5pm-10pm; Sun 11am-3pm"), Refused("or take its place"));
}

TEST(ReadHoursTest, EntriesAddToOneAnother) {
  EXPECT_EQ(OfEntries({"Mon;Tue; 11:00-14:00;;17:00-22:00;", "Tu 08:00-09:00", "Su unknown"}),
            "Su unknown; Mo 11:00-14:00,17:00-22:00; Tu 08:00-09:00,11:00-14:00,17:00-22:00");
  EXPECT_EQ(OfEntries({"Mo 11:00-14:00", "Mo closed"}), "Mo 11:00-14:00");
  EXPECT_EQ(OfEntries({"Mo-We 11:00-14:00", "Tu closed"}), "Mo,We 11:00-14:00");
  EXPECT_EQ(OfEntries({"Mo unknown", "Mo 11:00-14:00"}), "Mo unknown");
  EXPECT_THAT(ReadHoursEntries({"11:00-14:00"}), Refused("do not begin with a day"));
}

TEST(ReadHoursTest, NothingThatAPersonTypesIsDropped) {
  EXPECT_THAT(Ok(ReadTypedWeek("Tue 11am-10pm, closed Sunday")).closed_days,
              ElementsAre(v1::SUNDAY));
  EXPECT_THAT(ReadTypedWeek("Mo 11:00-22:00; PH off"), Refused("\"PH off\" say more"));
  EXPECT_EQ(Spell(ReadTypedHours("Mo 11:00-22:00; PH off")), "Mo 11:00-22:00 +1");
  EXPECT_THAT(ReadTypedHours("Tue 11:00-22:00; Monday"), Refused("\"Monday\": times are missing"));
  EXPECT_THAT(ReadTypedHours("Mon 11:00-22:00; Mon off"), Refused("contradict"));
  EXPECT_THAT(ReadTypedHours(" ; "), Refused("empty"));
}

TEST(ReadHoursTest, NamesThePlaceAndTheCauseOfARefusal) {
  EXPECT_EQ(Spell(ReadHours("Mon 11 am–teatime ☕")),
            "hours \"Mon 11 am–teatime ☕\" cannot be read at \"teatime ☕\": expected a time of "
            "closing, such as 22:00 or 10 pm");
  for (const auto& [text, cause] : Cases{
           {"Funday 9:00-17:00", "no day, time or word"},
           {"Mo-", "expected days"},
           {"Tu 25:00-26:00", "no time of day"},
           {"Tu 17:00 am-11 pm", "no time of day"},
           {"Tu 09:00-49:00", "expected a time of closing"},
           {"Tu 6:15", "a time of opening and one of closing"},
           {"01.06-31.08 10:00-22:00", "cannot be read"},
           {"Mon-Wed-Fri 9am-5pm", "a range or a list"},
           {"closed Sun, Mon, Tue 9am-5pm", "before or after them"},
           {"9am-5pm, Mon-Fri, 10am-2pm, Sat", "times are missing"},
           {"Mo 9:00-17:00 \xff", "\\xff\" are not UTF-8"},
       }) {
    EXPECT_THAT(ReadHours(text), Refused(cause)) << text;
  }
}

TEST(ReadHoursTest, HasLimits) {
  const std::string week = "Mo 09:00-17:00";
  const std::string longest = week + std::string(kMostHoursBytes - week.size(), ';');
  EXPECT_EQ(Spell(ReadHours(longest)), week);
  EXPECT_THAT(ReadHours(longest + ";"), Refused("limit of 16384 bytes"));
  EXPECT_THAT(ReadHoursEntries({longest, week}), Refused("limit of 16384 bytes"));

  std::string shifts = week;
  for (int i = 0; i < 100; ++i) absl::StrAppend(&shifts, ",", FormatClock(i), "-23:00");
  EXPECT_THAT(ReadHours(shifts), Refused("limit of 100 shifts"));
  EXPECT_THAT(ReadHours(shifts + " off"), Refused("limit of 50 times that are off"));
  const auto dated = [&](int count) {
    return ReadHours(week + absl::StrJoin(std::vector<std::string>(count, "; Jan 01 off"), ""));
  };
  EXPECT_EQ(Spell(dated(64)), week + " +64");
  EXPECT_THAT(dated(65), Refused("limit of 64 rules"));
}

TEST(ReadHoursTest, AnyWeekComesBackFromOpenStreetMapsNotation) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Week week;
    bool open = false;
    for (int hour = 0; hour < Week::kHours; ++hour) week.set_open(hour, open ^= random() % 12 == 0);
    const std::string text = FormatOsmHours(week.ToIntervals());
    const WrittenHours hours = Ok(ReadTypedWeek(text));
    EXPECT_EQ(Spell(hours), text);
    EXPECT_EQ(Week::FromIntervals(hours.intervals), week) << text;
  }
}

TEST(ReadHoursTest, AnyShiftComesBackFromGooglesSpelling) {
  const auto clock = [](int minutes, bool with_half) {
    return absl::StrCat((minutes / 60 + 11) % 12 + 1,
                        minutes % 60 == 0 ? "" : absl::StrFormat(":%02d", minutes % 60),
                        !with_half      ? ""
                        : minutes < 720 ? "\u202FAM"
                                        : "\u202FPM");
  };
  for (int opens = 0; opens < 1440; opens += 30) {
    for (int closes = 0; closes < 1440; closes += 30) {
      const bool same_half = opens < closes && opens / 720 == closes / 720;
      const std::string text =
          absl::StrCat("Friday ", clock(opens, !same_half), "–", clock(closes, true));
      const WrittenHours hours = Ok(ReadHours(text));
      ASSERT_EQ(hours.intervals.size(), 1) << text;
      EXPECT_EQ(hours.intervals[0].opens(), FormatClock(opens)) << text;
      EXPECT_EQ(hours.intervals[0].closes(), FormatClock(closes)) << text;
    }
  }
}

}  // namespace
}  // namespace maitre
