#include "engine/hours/statements/reader.h"

#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/hours/statements/terms.h"
#include "gtest/gtest.h"
#include "tests/engine/hours/statements/reviews.h"

namespace maitre {
namespace {

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

// What a review states, found as the model finds it: by its cues, and then by the reader.
std::string Read(const std::string& review) {
  std::vector<std::string> found;
  for (const Remark& remark : RemarksOf(SnapshotOf({{review}})))
    found.push_back(ToString(remark.statement));
  return absl::StrJoin(found, "; ");
}

void ExpectEach(Cases cases) {
  for (const auto& [review, stated] : cases) EXPECT_EQ(Read(review), stated) << review;
}

TEST(Reader, Days) {
  ExpectEach({
      {"Great pasta. They are closed on Mondays.", "closed Mo"},
      {"Sadly they aren't open Mondays or Tuesdays.", "closed Mo,Tu"},
      {"Closed Sun. and Mon.", "closed Mo,Su"},
      {"Open every day but Monday.", "open Tu,We,Th,Fr,Sa,Su; closed Mo"},
      {"Only open on weekdays.", "open Mo,Tu,We,Th,Fr; closed Sa,Su"},
      {"Open Wednesday through Monday.", "open Mo,We,Th,Fr,Sa,Su; closed Tu"},
      {"Open Saturday but not Sunday.", "open Sa; closed Su"},
      {"Monday is their day off.", "closed Mo"},
      {"The place is dark on Tuesdays.", "closed Tu"},
      {"I didn't realise they were closed on Mondays.", "closed Mo"},
      {"Don't come on a Tuesday, they're closed.", "closed Tu"},
      {"We drove over on Wednesday. It was closed!", "closed We (loose)"},
      {"Closed Sundays and holidays.", "closed Su"},
      {"It is not open every day.", ""},
  });
}

TEST(Reader, CountsDatesAndDurationsAreNoTimes) {
  ExpectEach({
      {"I hear they are opening one by the airport.", ""},
      {"There were 2 spoons of rice and the rest was salad.", ""},
      {"The place opened 10 years ago.", ""},
      {"They will be closing 5/6/2012.", ""},
      {"Dinner took 2 hours.", ""},
      {"They start around 4$ and go up.", ""},
      {"It was not worth it for the service we'd had.", ""},
      {"Closed Wed.", "closed We"},
      {"It gets loud during lunch hours.", ""},
      {"I like having a diner close by for breakfast.", ""},
      {"I pass it on my way to work every day.", ""},
      {"It was Saturday around 9:30-10pm.", ""},
      {"A 24 hour diner that has not let me down.", "24 hours (loose)"},
      {"We found that they open at 4.", "opens 16:00"},
      {"They close around 4p.", "closes 16:00"},
  });
}

TEST(Reader, AClosureWithADateStillHolds) {
  ExpectEach({
      {"Sadly they went out of business last month.", "closed for good"},
      {"The old place here closed down, and this new one is great.", ""},
      {"It closed down in March.", "closed for good"},
      {"The restaurant is gone, it is a bank now.", "closed for good"},
      {"It was shut down last night.", ""},
  });
}

TEST(Reader, Times) {
  ExpectEach({
      {"Doors open at 7:30am sharp.", "opens 07:30"},
      {"They don't open until half past eleven.", "opens 11:30"},
      {"Get there before they lock up at 9:45.", "closes 21:45"},
      {"Open til midnight.", "closes 00:00"},
      {"Hours are 11-9.", "opens 11:00; closes 21:00"},
      {"Open 11 a.m. - 9:30 p.m.", "opens 11:00; closes 21:30"},
      {"Open 11-2 and 5-10.", "opens 11:00; closed 14:00-17:00; closes 22:00"},
      {"On Sundays they open at noon and close at 6.", "opens 12:00 Su; closes 18:00 Su"},
      {"They close at 9, and 11 on weekends.", "closes 21:00; closes 23:00 Fr,Sa"},
      {"Sa 10-4 closed Sun", "opens 10:00 Sa; closes 16:00 Sa; closed Su"},
      {"They are closed from 3 to 5.", "closed 15:00-17:00"},
      {"It is only open for dinner.", "open 18:00-21:00; closed 12:00-13:30"},
      {"Open 24/7!", "24 hours"},
      {"It was still open at 1am.", "open 01:00-01:01 (loose)"},
      {"It has been open for 3 years.", ""},
      {"We spent close to $40, and waited 10-15 minutes on Friday.", ""},
  });
}

TEST(Reader, ChangesWishesAndQuestions) {
  ExpectEach({
      {"They used to be closed on Mondays but are now open seven days",
       "now open Mo (loose); now open daily"},
      {"They are no longer closed on Mondays.", "now open Mo"},
      {"They don't open on Mondays anymore.", "now closed Mo"},
      {"No longer open until 2am.", "now not closes 02:00"},
      {"They used to close at 9 but now it's 11.",
       "now not closes 21:00 (loose); now closes 23:00"},
      {"I wish they were open Sundays.", "closed Su (loose)"},
      {"I wish they weren't closed on Sundays.", "closed Su (loose)"},
      {"I wish I had known they are closed on Sundays.", "closed Su"},
      {"I wish they were open past 9.", "closes 21:00 (loose)"},
      {"It would be nice if they opened on Mondays.", "closed Mo (loose)"},
      {"Why aren't they open on Sundays?", "closed Su (loose)"},
      {"Are they open on Sundays?", ""},
      {"Call to see if they are closed on Sundays.", ""},
  });
}

TEST(Reader, OtherSubjects) {
  ExpectEach({
      {"The kitchen closes at 10.", "closes 22:00 (partial)"},
      {"Happy hour runs from 9 to close on weekdays.", ""},
      {"The shop next door is closed on Mondays.", ""},
      {"The bank is closed on Sundays, so we came here.", ""},
      {"Most places close at 9, but they are open until 2am.", "closes 02:00"},
      {"They close the patio at 9.", ""},
      {"They were closed on Monday for Labor Day.", ""},
      {"They have open mic on Tuesdays.", ""},
      {"I have Mondays off.", ""},
  });
}

TEST(Reader, KnowsTheRestaurantByItsName) {
  const auto count = [](const char* text) {
    return ReadStatements(text, {.name = "Rosa's Cantina"}).size();
  };
  EXPECT_EQ(count("Note that Rosa's is closed on Mondays."), 1);
  EXPECT_EQ(count("Note that Luigi's is closed on Mondays."), 0);
  EXPECT_EQ(count("We meant to eat at Luigi's but they are closed on Mondays."), 0);
}

TEST(Reader, Closures) {
  ExpectEach({
      {"This place has closed down", "closed for good"},
      {"Out of business.", "closed for good"},
      {"This location is closed.", "closed for good (loose)"},
      {"They have reopened!", "reopened"},
      {"They will go out of business soon.", ""},
      {"It is closed for renovations.", ""},
      {"We left before they closed.", ""},
  });
}

TEST(Reader, OtherLanguages) {
  ExpectEach({
      {"No abren los lunes ni los martes.", "closed Mo,Tu"},
      {"Cerrado los miercoles.", "closed We"},
      {"Cierran a las once y media de la noche.", "closes 23:30"},
      {"Ojalá abrieran los sábados.", "closed Sa (loose)"},
      {"Antes cerraban los lunes pero ahora abren todos los días.",
       "now open Mo (loose); now open daily"},
      {"Ha cerrado definitivamente.", "closed for good"},
      {"Le restaurant n'ouvre pas le lundi.", "closed Mo"},
      {"Il n’est plus fermé le lundi.", "now open Mo"},
      {"Ils n'ouvrent qu'à 18h.", "opens 18:00"},
      {"Ouvert jusqu'à 22h30.", "closes 22:30"},
      {"Fermé dimanche soir et lundi.", "closed 18:00-21:00 Su; closed Mo"},
      {"Ouvert 24h/24.", "24 hours"},
      {"Montag ist Ruhetag.", "closed Mo"},
      {"Sie machen um 22 Uhr zu.", "closes 22:00"},
      {"Sie öffnen erst um halb zwölf.", "opens 11:30"},
      {"Täglich außer Dienstag geöffnet.", "open Mo,We,Th,Fr,Sa,Su; closed Tu"},
      {"Die Apotheke hat montags geschlossen.", ""},
  });
}

TEST(Reader, ReadsEveryTimeOfDayInEveryNotation) {
  for (int minute = 13 * 60; minute < 28 * 60; minute += 5) {
    const int hour = minute / 60 % 24;
    const std::string past = absl::StrFormat("%02d", minute % 60);
    for (const std::string& text : {absl::StrCat("It closes at ", (hour + 11) % 12 + 1, ":", past,
                                                 hour < 12 ? "am" : " p.m."),
                                    absl::StrCat("Cierra a las ", FormatClock(minute), " h"),
                                    absl::StrCat("Il ferme à ", hour, "h", past),
                                    absl::StrCat("Geöffnet bis ", hour, ".", past, " Uhr")}) {
      EXPECT_EQ(Read(text), absl::StrCat("closes ", FormatClock(minute))) << text;
    }
  }
}

TEST(Reader, GivesSoundStatementsForAnyMixOfPhrases) {
  std::vector<std::vector<std::string>> by_role(
      static_cast<size_t>(statements::Role::kQuestionMark));
  statements::ForEachPhrase([&](size_t, const statements::Phrases& phrases, auto words) {
    by_role.at(static_cast<size_t>(phrases.role)).push_back(absl::StrJoin(words, " "));
  });
  std::erase_if(by_role, [](const auto& phrases) { return phrases.empty(); });
  const std::vector<std::string> common = {"open", "closed", "close", "9",   "11:30", "0",
                                           "24",   "-",      ",",     "?",   "Mon.",  "2am",
                                           "Rosa", "until",  "at",    "\xff"};
  std::mt19937 random(3);
  int found = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text;
    for (int count = random() % 12; count > 0; --count) {
      const std::vector<std::string>& phrases =
          random() % 3 > 0 ? common : by_role[random() % by_role.size()];
      absl::StrAppend(&text, phrases[random() % phrases.size()], " ");
    }
    for (const Statement& statement : ReadStatements(text, {.name = "Rosa", .visits = true})) {
      ++found;
      ASSERT_LE(statement.days, kEveryDay) << text;
      ASSERT_GE(statement.minute, 0) << text;
      ASSERT_LT(statement.minute, 2 * kMinutesPerDay) << text;
      ASSERT_TRUE(statement.kind > Statement::kOpen || statement.days != 0) << text;
    }
  }
  EXPECT_GT(found, 1000);
}

TEST(CorpusStatements, GivesARowOnlyThoseOfItsReviews) {
  const Snapshot snapshot =
      SnapshotOf({{"Closed Mondays.", 3}, {""}, {"Fine. Closed Sundays.", 1}, {"Good.", 2}});
  const Corpus corpus(snapshot, {0});
  const CorpusStatements statements(snapshot, {0}, corpus);
  MaitreRow row = corpus.rows()[0];
  const std::vector<Remark> all = statements.Of(row);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].reviews_since, 1);
  EXPECT_EQ(all[1].reviews_since, 3);
  EXPECT_EQ(snapshot.ReviewsOf(0)[all[1].record].text.substr(all[1].first_byte, all[1].bytes),
            "Closed Sundays.");
  row.review_count = 1;
  EXPECT_EQ(statements.Of(row).size(), 1);
}

}  // namespace
}  // namespace maitre
