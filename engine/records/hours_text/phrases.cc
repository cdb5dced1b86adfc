// What each language's vocabulary holds.
#include <unicode/dtfmtsym.h>
#include <unicode/locid.h>
#include <unicode/ucal.h>

#include "engine/records/hours_text/vocabulary.h"

namespace maitre::hours_text {
namespace {

using enum Kind;

constexpr int kEveryDay = 0b1111111;

Vocabulary MakeEnglish() {
  Vocabulary words;
  for (int day = 0; day < Week::kDays; ++day) {
    const std::string name = v1::Day_Name(v1::MONDAY + day) + "s";
    for (size_t size = 2; size <= name.size(); ++size) words.Add(name.substr(0, size), kDay, day);
  }
  words.Add("weds", kDay, 2);
  int month = 0;
  for (const char* names :
       {"jan|january", "feb|february", "mar|march", "apr|april", "may", "jun|june", "jul|july",
        "aug|august", "sep|sept|september", "oct|october", "nov|november", "dec|december"}) {
    words.Add(names, kMonth, month++);
  }
  words.Add("daily|every day|all days|all week|7 days|7 days a week|seven days a week|7/7",
            kDayGroup, kEveryDay);
  words.Add("weekday|weekdays|m-f", kDayGroup, 0b0011111);
  words.Add("weekend|weekends", kDayGroup, 0b1100000);
  words.Add("ph|sh|holiday|holidays|public holiday|public holidays|bank holiday|bank holidays",
            kHoliday);
  words.Add("except", kExcept);
  words.Add("easter", kEaster);
  words.Add("spring|summer|autumn|fall|winter", kSeason);
  words.Add("week", kWeek);
  words.Add("day|days", kDayUnit);

  words.Add("a.m.", kAm);
  words.Add("p.m.", kPm);
  words.Add("noon|midday", kNoon);
  words.Add("midnight", kMidnight);
  words.Add("h|hr|hrs|hours", kHourUnit);
  words.Add("sunrise|sunset|dawn|dusk", kSunEvent);
  words.Add("late|close|closing|sold out|open end", kLate);
  words.Add(
      "24/7|24x7|24 hours|24 hour|24 hrs|24 hr|24 h|24 hours a day|24/24|24h/24|nonstop|"
      "non-stop|around the clock",
      kAllDay);
  words.Add("breakfast|brunch|lunch|dinner", kMeal);

  words.Add("open|opens", kOpen);
  words.Add("closed|off", kClosed);
  words.Add("unknown", kUnknown);
  words.Add("none|null|nan|na|n/a|#n/a|\\n", kNull);
  words.Add("temporarily|permanently|by appointment|by appointment only|on request", kComment);
  words.Add("hours might differ|hours may differ", kMightDiffer);
  words.Add("holiday hours|special hours", kHolidayHours);

  words.Add("to|until|till|til|'til|through|thru", kTo);
  words.Add("and", kAnd);
  words.Add("onwards|onward", kPlus);
  words.Add("from", kFrom);
  words.Add("on|every|opening hours|hide open hours for the week", kFiller);
  return words;
}

// ICU has the names of the days and of the halves of a day. These are the other words.
struct Language {
  const char* locale;
  const char* closed;
  const char* all_day;
  const char* daily;
  const char* from;
  const char* to;
  const char* also;
  const char* hour_unit;
  const char* filler;
};

// clang-format off
constexpr Language kLanguages[] = {
    {"ar", "مغلق", "نعمل على مدار 24 ساعة|مفتوح على مدار الساعة|مفتوح 24 ساعة", "يوميا", "من",
     "إلى", "و", "", ""},
    {"ca", "tancat", "obert 24 hores|obert les 24 hores", "cada dia", "de", "a", "i", "", ""},
    {"cs", "zavřeno", "otevřeno 24 hodin denně|otevřeno nonstop", "denně", "od", "do|až", "a",
     "hod", ""},
    {"da", "lukket", "åbent 24 timer|åbent døgnet rundt|døgnåbent|døgnåben", "alle dage", "fra",
     "til", "og", "", "kl"},
    {"de", "geschlossen|ruhetag", "24 stunden geöffnet|rund um die uhr geöffnet", "täglich",
     "von|ab", "bis", "und|u.", "uhr", ""},
    {"el", "κλειστά|κλειστό", "ανοιχτά όλο το 24ωρο|ανοιχτό όλο το 24ωρο", "καθημερινά", "από",
     "έως", "και", "", ""},
    {"es", "cerrado", "abierto 24 horas|abierto las 24 horas|24 horas", "todos los días",
     "de|desde", "a|hasta", "y", "horas|hs", "las|los"},
    {"fi", "suljettu", "avoinna ympäri vuorokauden|avoinna 24 h", "joka päivä", "", "", "ja", "",
     "klo"},
    {"fr", "fermé", "ouvert 24h/24|ouvert 24 heures sur 24", "tous les jours|7j/7", "de|du",
     "à|au", "et", "heures", "le"},
    {"he", "סגור", "פתוח 24 שעות|פתוח 24 שעות ביממה", "כל יום", "", "עד", "", "", ""},
    {"hi", "बंद|बंद है", "24 घंटे खुला है|24 घंटे खुला", "रोज़", "", "से", "और", "बजे", "तक"},
    {"hu", "zárva", "nyitva 24 órában|éjjel-nappal nyitva", "minden nap", "", "", "és", "", ""},
    {"id", "tutup", "buka 24 jam|24 jam", "setiap hari", "dari", "sampai|hingga", "dan", "",
     "pukul"},
    {"it", "chiuso", "aperto 24 ore su 24|24 ore su 24", "tutti i giorni", "dalle|dal|da",
     "alle|al|a", "e", "", ""},
    {"ja", "定休日|休業|休み", "24 時間営業", "毎日", "", "から", "", "時", "分|まで"},
    {"ko", "휴무일|휴무|정기휴무", "24시간 영업", "매일", "", "", "", "시", "분"},
    {"ms", "tutup|ditutup", "buka 24 jam|dibuka 24 jam", "setiap hari", "dari", "hingga", "dan", "",
     ""},
    {"nb", "stengt", "døgnåpent|døgnåpen|åpent hele døgnet", "alle dager", "fra", "til", "og", "",
     "kl"},
    {"nl", "gesloten", "24 uur geopend|24 uur per dag geopend", "dagelijks", "van|vanaf",
     "tot|t/m|tot en met", "en", "uur|u", ""},
    {"pl", "zamknięte|nieczynne", "czynne całą dobę|otwarte całą dobę|całodobowo", "codziennie",
     "od", "do", "i", "", ""},
    {"pt", "fechado|encerrado", "atendimento 24 horas|aberto 24 horas|24 horas", "todos os dias",
     "de|das", "a|às|até", "e", "horas", ""},
    {"ro", "închis", "deschis nonstop|deschis non-stop", "zilnic", "de la", "până la", "și", "",
     ""},
    {"ru", "закрыто|выходной", "круглосуточно|открыто круглосуточно", "ежедневно", "с", "до|по",
     "и", "", ""},
    {"sv", "stängt", "öppet dygnet runt", "alla dagar", "från", "till", "och", "", "kl"},
    {"th", "ปิดทำการ|ปิด", "เปิด 24 ชั่วโมง|เปิดตลอด 24 ชั่วโมง", "ทุกวัน", "", "ถึง", "และ", "น.", ""},
    {"tr", "kapalı", "24 saat açık", "her gün", "", "", "ve", "", ""},
    {"uk", "зачинено|вихідний", "цілодобово|відчинено цілодобово|працює цілодобово", "щодня", "з",
     "до", "і", "", ""},
    {"vi", "đóng cửa", "mở cửa cả ngày|mở cả ngày", "hàng ngày", "từ", "đến", "và", "giờ", ""},
    {"zh", "休息|休息日", "24 小时营业", "每天", "", "至|到", "", "点", "分"},
    {"zh_Hant", "休息|公休|休息日", "24 小時營業", "每天", "", "至|到", "", "點", "分"},
};
// clang-format on

std::string Utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

void AddNamesFromIcu(const char* locale, Vocabulary& words) {
  using Symbols = icu::DateFormatSymbols;
  UErrorCode error = U_ZERO_ERROR;
  const Symbols symbols(icu::Locale(locale), error);
  if (U_FAILURE(error)) return;
  int32_t count = 0;
  for (const Symbols::DtWidthType width : {Symbols::WIDE, Symbols::ABBREVIATED}) {
    for (const Symbols::DtContextType context : {Symbols::FORMAT, Symbols::STANDALONE}) {
      const icu::UnicodeString* names = symbols.getWeekdays(count, context, width);
      for (int day = 0; day < Week::kDays; ++day) {
        const std::string name = Utf8(names[UCAL_SUNDAY + (day + 1) % Week::kDays]);
        words.Add(name, kDay, day);
        if (width == Symbols::WIDE) words.Add(name + "s", kDay, day);  // "montags", "sábados".
        words.Add(name.substr(0, name.find("-feira")), kDay, day);     // Portuguese often omits it.
      }
    }
  }
  const icu::UnicodeString* halves = symbols.getAmPmStrings(count);
  words.Add(Utf8(halves[UCAL_AM]), kAm);
  words.Add(Utf8(halves[UCAL_PM]), kPm);
}

using LanguageSet = std::bitset<std::size(kLanguages)>;

struct OtherLanguages {
  std::vector<Vocabulary> vocabularies;
  absl::flat_hash_map<std::string, LanguageSet> by_piece;
};

OtherLanguages MakeOtherLanguages() {
  OtherLanguages languages;
  for (const Language& language : kLanguages) {
    Vocabulary& words = languages.vocabularies.emplace_back();
    AddNamesFromIcu(language.locale, words);
    words.Add(language.closed, kClosed);
    words.Add(language.all_day, kAllDay);
    words.Add(language.daily, kDayGroup, kEveryDay);
    words.Add(language.from, kFrom);
    words.Add(language.to, kTo);
    words.Add(language.also, kAnd);
    words.Add(language.hour_unit, kHourUnit);
    words.Add(language.filler, kFiller);
    for (const std::string& piece : words.pieces()) {
      languages.by_piece[piece].set(languages.vocabularies.size() - 1);
    }
  }
  return languages;
}

}  // namespace

const Vocabulary& English() {
  static const auto& words = *new Vocabulary(MakeEnglish());
  return words;
}

std::vector<const Vocabulary*> LanguagesWith(absl::Span<const absl::string_view> pieces) {
  static const auto& all = *new OtherLanguages(MakeOtherLanguages());
  LanguageSet wanted;
  for (const absl::string_view piece : pieces) {
    if (const auto found = all.by_piece.find(piece); found != all.by_piece.end())
      wanted |= found->second;
  }
  std::vector<const Vocabulary*> languages;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i]) languages.push_back(&all.vocabularies[i]);
  }
  return languages;
}

}  // namespace maitre::hours_text
