#include "engine/text/tokeniser.h"

#include <map>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "engine/parallel.h"
#include "engine/taste/history/histories.h"
#include "engine/text/corpus.h"
#include "engine/text/stemmer.h"
#include "maitre/hash.h"
#include "maitre/views.h"
#include "tests/engine/fixtures.h"
#include "tests/status_matchers.h"

namespace maitre {
namespace {

// The words of a text, with " | " between sentences.
std::string Read(const std::string& text, TokeniserVersion version = kTokeniserVersion) {
  Tokeniser tokeniser(text.size(), version);
  tokeniser.Add(text);
  const Tokens& result = tokeniser.result();
  std::vector<std::string> words;
  for (const uint32_t token : result.tokens) words.emplace_back(result.words[token]);
  for (size_t i = 1; i < result.sentences.size(); ++i)
    words[result.sentences[i].first_token].insert(0, "| ");
  return absl::StrJoin(words, " ");
}

TEST(Tokeniser, LowersWordsAndDropsApostrophes) {
  EXPECT_EQ(Read("We DIDN'T like Rosa’s 'best' stir-fry"), "we didnt like rosas best stir fry");
  EXPECT_EQ(Read("CAFÉ Ärger ВКУСНО 好吃 ❤️ 🌮ok"), "café ärger вкусно 好吃 ok");
  EXPECT_EQ(Read("bad\xff\xfe"
                 "bytes"),
            "bad bytes");
}

TEST(Tokeniser, KeepsTheRulesOfTheFirstReleaseForItsModels) {
  EXPECT_EQ(
      Read("CAFÉ 好吃 l'heure<br>a &amp; b 21h30 ｏｋ cafe\u0301", TokeniserVersion::kEnglishOnly),
      "café 好 吃 lheure br a amp b 21h30 ｏｋ cafe\u0301");
}

TEST(Tokeniser, SplitsScriptsThatHaveNoSpaces) {
  EXPECT_EQ(Read("餐厅的服务很好。营业到21:00"), "餐厅 的 服务 很好 | 营业 到 9pm");
  EXPECT_EQ(Read("อาหารอร่อยมาก"), "อาหาร อร่อย มาก");
  EXPECT_THAT(Read("ラーメンが美味しい"), testing::StartsWith("ラーメン が "));
}

TEST(Tokeniser, SpellsAWordOneWay) {
  EXPECT_EQ(Read("Cafe\u0301 café ＣＡＦＥ Früh\u00adstück"), "café café cafe frühstück");
}

TEST(Tokeniser, PartsAnElisionFromItsWord) {
  EXPECT_EQ(Read("L'addition n’est pas d'ici, jusqu'à l'été"),
            "l addition n est pas d ici jusqu à l été");
  EXPECT_EQ(Read("C'mon y'all, O'Hara's s'mores"), "cmon yall oharas smores");
}

TEST(Tokeniser, TakesMarkupForNoWord) {
  EXPECT_EQ(Read("Good<br>food<BR />and <b>wine</b> <a href=\"http://x.y/z\">here</a>"),
            "good | food | and wine here");
  EXPECT_EQ(Read("Fish &amp; chips&nbsp;aren&#39;t at the caf&eacute; or the caf&#xE9;"),
            "fish chips arent at the café or the café");
  EXPECT_EQ(Read("It isn&amp;#39;t&lt;br&gt;open &yuml;"), "it isnt | open ÿ");
  EXPECT_EQ(Read("<sigh> <a bit salty> I <3 mac&cheese; 2<b &#99999999; &#0;"),
            "sigh a bit salty i 3 mac cheese 2 b");
}

TEST(Tokeniser, FindsSentencesThatLostTheirLineBreaks) {
  EXPECT_EQ(Read("At the bar.An awesome place!!! Really\nGo… 好。吃"),
            "at the bar | an awesome place | really | go | 好 | 吃");
  EXPECT_EQ(Read("It cost $12.50 each"), "it cost 12 50 each");
}

TEST(Tokeniser, MakesOneWordOfATime) {
  EXPECT_EQ(Read("9pm, 9:30 P.M. on Sunday, 9.30pm, 21:00, 7ish am"),
            "9pm 9pm on sunday 9pm 9pm 7am");
  EXPECT_EQ(Read("9:30, 9ish, 9 o'clock, 00:30"), "9oclock 9oclock 9oclock 12am");
  EXPECT_EQ(Read("24/7, 24 hours, 24-hr, 24 tacos"), "24hour 24hour 24hour 24 tacos");
  EXPECT_EQ(Read("21h30, 21.30 Uhr, 24h/24"), "9pm 9pm 24hour");
  EXPECT_EQ(Read("Shut at 2 a.m. We left"), "shut at 2am | we left");
  EXPECT_EQ(Read("$5 am, 5 amazing, 115pm, 99:99, 2nd"), "5 am 5 amazing 115pm 99 99 2nd");
}

// What Read should give for text with no times in it, a byte at a time.
std::string ReadSlowly(const std::string& text) {
  const auto in_word = [&](size_t at) {
    return at < text.size() && (absl::ascii_isalnum(text[at]) || !absl::ascii_isascii(text[at]));
  };
  const auto digit = [&](size_t at) { return at < text.size() && absl::ascii_isdigit(text[at]); };
  std::string read;
  std::string gap;
  for (size_t at = 0; at < text.size(); ++at) {
    if (in_word(at)) {
      if (!read.empty()) read += gap;
      read += absl::ascii_tolower(text[at]);
      gap.clear();
    } else if (text[at] == '!' || (text[at] == '.' && !(digit(at - 1) && digit(at + 1)))) {
      gap = " | ";
    } else if (gap.empty() && !(text[at] == '\'' && in_word(at + 1))) {
      gap = " ";
    }
  }
  return read;
}

TEST(Tokeniser, AgreesWithReadingAByteAtATime) {
  std::mt19937 random(3);
  const std::vector<std::string> others = {" ", " ", " ", ",", "@",  "[",
                                           "`", "{", "&", "<", "/",  "'",
                                           "'", ".", "!", "é", "99", std::string(70, ' ')};
  for (size_t trial = 0; trial < 1000; ++trial) {
    std::string text;
    while (text.size() < trial % 300) {
      text += random() % (2 + trial % 13) == 0 ? others[random() % others.size()]
                                               : std::string(1, "azAZkq"[random() % 6]);
    }
    ASSERT_EQ(Read(text), ReadSlowly(text)) << text;
    ASSERT_EQ(Read(text, TokeniserVersion::kEnglishOnly), ReadSlowly(text)) << text;
  }
}

TEST(Tokeniser, SentencesOfAnyBytesLieInOrderInsideTheText) {
  std::mt19937 random(4);
  const std::vector<std::string> pieces = {"1", "24", ":", ".",  " ",    "p",      "m", "ish",
                                           "'", "’",  "é", "好", "\xc3", "\n",     "$", "<",
                                           ">", "&",  "#", ";",  "l",    "\u0301", "ก"};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text;
    for (int i = trial % 30; i > 0; --i) text += pieces[random() % pieces.size()];
    Tokeniser tokeniser(0);
    tokeniser.Add(text);
    MaitreSentence next = {static_cast<uint32_t>(tokeniser.result().tokens.size()),
                           static_cast<uint32_t>(text.size())};
    for (auto it = tokeniser.result().sentences.rbegin(); it != tokeniser.result().sentences.rend();
         next = *it++) {
      ASSERT_LT(it->first_token, next.first_token) << text;
      ASSERT_LT(it->first_byte, next.first_byte) << text;
    }
    ASSERT_EQ(next.first_token, 0) << text;
  }
}

TEST(Stemmer, IsPortersButForWordsOfTime) {
  EXPECT_EQ(Stem("closing"), "close");
  EXPECT_EQ(Stem("mondays"), "mondai");
  EXPECT_EQ(Stem("till"), "until");
  EXPECT_NE(Stem("evening"), Stem("even"));
}

TEST(WordTable, NumberWordsOfAnyLengthInOrderOfFirstUse) {
  std::mt19937 random(5);
  WordTable spellings;
  std::map<std::string, uint32_t> ids;
  for (int i = 0; i < 20000; ++i) {
    const std::string word = std::string(random() % 20, 'k') + std::to_string(random() % 500);
    const uint32_t id = ids.try_emplace(word, ids.size()).first->second;
    ASSERT_EQ(spellings.Add(word), id);
    ASSERT_EQ(spellings[id], word);
  }
  EXPECT_EQ(spellings.size(), ids.size());
  WordTable asked;
  for (const char* word : {"other", "kkk7", "kkkkkkkkkkkkkkkkk7"}) asked.Add(word);
  EXPECT_THAT(spellings.FindEach(asked), testing::ElementsAre(ids.size(), ids["kkk7"], ids.size()));
}

TEST(Lexicon, IsRightWhetherItRemembersAWordOrNotAndOnManyThreads) {
  const auto root = [](int i) { return std::string(i % 12, 'k') + std::to_string(i) + "ask"; };
  // Each lexicon shares half its words with the one before, and all have more than are remembered.
  ParallelFor(150, [&](size_t round) {
    WordTable spellings;
    for (int i = 0; i < 2000; ++i) {
      for (const char* ending : {"ing", "ed"}) spellings.Add(root(1000 * round + i) + ending);
    }
    const Lexicon lexicon({spellings});
    for (uint32_t id = 0; id < spellings.size(); ++id) {
      const MaitreWord& word = lexicon.words()[id];
      const std::string stem = root(1000 * round + id / 2);
      ASSERT_TRUE(sdk::TextOf(word.text) == std::string(spellings[id]) &&
                  sdk::TextOf(word.stem_text) == stem && word.stem == id / 2 * 2 &&
                  word.hash == sdk::Hash(sdk::TextOf(word.text)) &&
                  word.stem_hash == sdk::Hash(stem))
          << spellings[id];
    }
  });
}

// The stems of some reviews of one restaurant.
std::vector<std::string> StemsOf(const std::vector<std::string>& texts,
                                 TokeniserVersion version = kTokeniserVersion) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  for (size_t i = 0; i < texts.size(); ++i)
    builder.Add(Review{.key = std::to_string(i), .text = texts[i]});
  const Snapshot snapshot = std::move(builder).Build();
  const Corpus corpus(snapshot, {0}, {}, version);
  std::vector<std::string> stems;
  for (const MaitreReview& review : std::span(corpus.view().reviews, texts.size())) {
    std::vector<std::string> words;
    for (const uint32_t token : sdk::TokensOf(review)) {
      const MaitreWord& first = corpus.view().words[corpus.view().words[token].stem];
      words.emplace_back(sdk::TextOf(first.stem_text));
    }
    stems.push_back(absl::StrJoin(words, " "));
  }
  return stems;
}

TEST(Corpus, StemsEachReviewInItsOwnLanguage) {
  const std::vector<std::string> texts = {
      "The camareros were closing", "Los camareros cierran el lunes a las 10am",
      "Les serveuses sont aimables", "Die Kellnerinnen sind sonntags freundlicher", "🌮"};
  const std::vector<std::string> stems = StemsOf(texts);
  EXPECT_THAT(stems, testing::ElementsAre(
                         "the camarero were close", "los camarer close el mondai a las 10am",
                         "le serveux sont aimabl", "die kellnerinn sind sundai freundlich", ""));
  for (size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(StemsOf({texts[i]})[0], stems[i]);
  EXPECT_EQ(StemsOf({texts[1]}, TokeniserVersion::kEnglishOnly)[0],
            "lo camarero cierran el lune a la 10am");
}

TEST(Corpus, ASpellingInTwoLanguagesIsOneColumnOfWords) {
  Snapshot::Builder builder;
  builder.Add(v1::Business());
  builder.Add(Review{.key = "1", .text = "the tapas"});
  builder.Add(Review{.key = "2", .text = "las tapas"});
  const Snapshot snapshot = std::move(builder).Build();
  const Corpus corpus(snapshot, {0});
  Block counts;
  Ok(Make("words(stem=none, stop=none, min_rows=1)")
         .Fit({.corpus = &corpus.view(), .rows = corpus.rows()}, {}, &counts));
  EXPECT_THAT(counts.values, testing::UnorderedElementsAre(1, 1, 2));
}

TEST(Corpus, ChunksShareOneTableOfWords) {
  const std::string padding(400, ' ');
  std::string text;
  const Snapshot long_texts = Edited(Sample(), [&](Review& review) {
    review.text = text = std::string(review.text) + padding;
    return true;
  });
  const Corpus corpus(long_texts, RestaurantsIn(long_texts));
  const MaitreCorpus& view = corpus.view();
  for (size_t i = 0; i < view.review_count; i += 97) {
    Tokeniser alone(0);
    alone.Add({view.reviews[i].text.data, view.reviews[i].text.size});
    ASSERT_EQ(view.reviews[i].token_count, alone.result().tokens.size());
    for (size_t at = 0; at < view.reviews[i].token_count; ++at) {
      const MaitreWord& word = view.words[view.reviews[i].tokens[at]];
      ASSERT_EQ(sdk::TextOf(word.text),
                std::string(alone.result().words[alone.result().tokens[at]]));
      ASSERT_EQ(view.words[word.stem].stem_hash, word.stem_hash);
    }
  }
}

}  // namespace
}  // namespace maitre
