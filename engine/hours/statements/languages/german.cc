#include "engine/hours/statements/statement.h"
#include "engine/hours/statements/vocabulary.h"

namespace maitre::statements {
namespace {

using enum Role;
using day_form::kHabit;
using day_form::kShort;

constexpr Phrases kPhrases[] = {
    {kIdiom, 0, "offene|offener küche, offen gesagt, nicht nur, ab und zu, mein freier tag"},

    {kOpen, 0,
     "geöffnet, offen, öffnet|öffnen, aufmacht|aufmachen|aufhat|aufhaben, "
     "öffnet|öffnen die|seine|ihre türen|pforten"},
    {kOpen, form::kPast, "öffnete|öffneten, aufgemacht"},
    {kOpen, form::kLast, "auf"},
    {kOpen, form::kLast | form::kOfTimes, "los"},
    {kOpen, form::kWeak | form::kOfTimes, "beginnt|beginnen|startet|starten, los geht|gehts"},
    {kOpen, form::kAgain, "wiedereröffnet|wiedereröffnung, wieder eröffnet"},
    {kClose, 0,
     "geschlossen, schließt|schließen, zumacht|zumachen, zugesperrt, verschlossen|verschlossener, "
     "schließt|schließen die|seine|ihre türen|pforten"},
    {kClose, form::kPast, "schloss|schlossen"},
    {kClose, form::kLast, "zu, dicht"},
    {kClose, form::kFinal,
     "dichtgemacht|zugemacht, pleite, insolvent, gibt es nicht mehr, existiert nicht mehr"},
    {kClose, form::kOfTimes | form::kNoun, "schluss, feierabend, ladenschluss, sperrstunde"},
    {kClose, form::kOfTimes | form::kNoun | form::kOfKitchen, "küchenschluss, letzte bestellung"},
    {kClose, form::kOfDays | form::kNoun, "ruhetag|ruhetage|ruhetagen, kein betrieb"},
    {kHours, form::kNoun, "öffnungszeit|öffnungszeiten"},
    {kHours, form::kWeak, "serviert|servieren, bedient, betrieb"},
    {kVisit, 0,
     "kam|kamen|gekommen|kommen|angekommen, ging|gingen|hingehen|hinfahren, gegessen, besucht, "
     "reserviert, wollte|wollten, standen, waren wir, wir waren, war ich, ich war"},

    {kDays, 1, "montag, mo"},
    {kDays, 2, "dienstag, di"},
    {kDays, 4, "mittwoch, mi"},
    {kDays, 8, "donnerstag"},
    {kDays, 16, "freitag, fr"},
    {kDays, 32, "samstag, sonnabend, sa"},
    {kDays, 64, "sonntag"},
    {kDays, 1 | kHabit, "montags, montagen, jeden montag"},
    {kDays, 2 | kHabit, "dienstags, dienstagen, jeden dienstag"},
    {kDays, 4 | kHabit, "mittwochs, mittwochen, jeden mittwoch"},
    {kDays, 8 | kHabit, "donnerstags, donnerstagen, jeden donnerstag"},
    {kDays, 16 | kHabit, "freitags, freitagen, jeden freitag"},
    {kDays, 32 | kHabit, "samstags, samstagen, sonnabends, jeden samstag"},
    {kDays, 64 | kHabit, "sonntags, sonntagen, jeden sonntag, sonn -"},
    {kDays, 8 | kShort, "do"},
    {kDays, 64 | kShort, "so"},
    {kDays, kWeekend | kHabit, "wochenende|wochenenden|wochenends"},
    {kDays, kWeekdays | kHabit, "wochentags|werktags|wochentagen|werktagen, unter der woche"},
    {kDays, kEveryDay | kHabit,
     "täglich, jeden tag|abend, alle tage, die ganze woche, sieben|7 tage|tagen, "
     "sieben|7 tage die woche, sieben|7 tage|tagen in der woche"},
    {kSameDay, 0, "an dem|diesem tag"},

    {kPeriod, kBreakfast, "frühstück|frühstücken"},
    {kPeriod, kBrunch, "brunch"},
    {kPeriod, kLunch, "mittags, mittagessen, mittagstisch, mittagszeit"},
    {kPeriod, kDinner, "abendessen"},
    {kPeriod, kMorning, "morgens, vormittag|vormittags, am morgen, in der früh"},
    {kPeriod, kAfternoon, "nachmittag|nachmittags"},
    {kPeriod, kEvening, "abend|abends, am abend"},
    {kPeriod, kLateNight, "nacht|nachts, in der nacht"},
    {kPeriod, kLate, "spät|später, lange|länger"},
    {kPeriod, kEarly, "früh"},
    {kAllHours, 0, "rund um die uhr, 24 stunden|std|h, 24 / 7"},

    {kNumber, 1, "eins, ein uhr"},
    {kNumber, 2, "zwei"},
    {kNumber, 3, "drei"},
    {kNumber, 4, "vier"},
    {kNumber, 5, "fünf"},
    {kNumber, 6, "sechs"},
    {kNumber, 7, "sieben"},
    {kNumber, 8, "acht"},
    {kNumber, 9, "neun"},
    {kNumber, 10, "zehn"},
    {kNumber, 11, "elf"},
    {kNumber, 12, "zwölf"},
    {kNamedTime, 12 * 60, "mittag"},
    {kNamedTime, 0, "mitternacht"},
    {kBeforeHour, -30, "halb"},
    {kBeforeHour, 15, "viertel nach"},
    {kBeforeHour, -15, "viertel vor, dreiviertel"},
    {kOClock, 1, "uhr, h"},
    {kUnit, 0, "minuten|stunden|tage|tagen|wochen|monaten|jahren|euro|personen|tische|sterne|mal"},

    {kAt, 0, "um, punkt"},
    {kAbout, 0, "gegen, etwa, ca, circa, ungefähr"},
    {kFrom, 0, "von, ab"},
    {kUntil, 0, "bis, bis um|zum"},
    {kAfter, 0, "nach"},
    {kBefore, 0, "vor"},
    {kBetween, 0, "zwischen"},
    {kExcept, 0, "außer, ausgenommen, bis auf, mit ausnahme von"},

    {kBe, 0, "ist|sind|sein|bleibt|bleiben|wird|hat|haben|macht|machen|geht|gehts|sperrt|sperren"},
    {kBe, 1, "war|waren|wäre|wären|hatte|hatten|hätte|hätten|wurde|machte|machten"},
    {kNot, 0, "nicht, kein|keinen|keine, weder, ohne"},
    {kNot, not_form::kNever, "nie, niemals"},
    {kAnyMore, 0, "mehr"},
    {kOnly, 0, "nur, ausschließlich"},
    {kNow, 0, "jetzt, nun, inzwischen, mittlerweile, neuerdings, neue|neuen, seit kurzem|neuestem"},
    {kStill, 0, "noch"},
    {kFormerly, 0, "früher, damals, anfangs, ehemals"},
    {kWish, 0, "wünschte, wünschen, wenn doch"},
    {kShould, 0, "sollte|sollten, bitte"},
    {kIf, 0, "wenn, falls"},
    {kUnsure, 0, "hoffe|hoffentlich, vielleicht, ob, dachte|dachten"},
    {kWill, 0, "werde|werden|würde|würden, bald"},
    {kHedge, 0, "glaube, wohl, angeblich, anscheinend, manchmal"},
    {kWhy, 0, "warum, wieso, weshalb"},
    {kOnce, 0,
     "heute, gestern, morgen, letzten, nächsten, "
     "januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember"},
    {kOccasion, 0,
     "feiertag|feiertage|feiertagen|feiertags, weihnachten|heiligabend|silvester|ostern|neujahr, "
     "urlaub|betriebsferien|betriebsurlaub, renovierung|umbau, geschlossene|geschlossener "
     "gesellschaft, hochzeit, vorübergehend|ausnahmsweise, im sommer|winter"},
    {kForGood, 0, "dauerhaft, endgültig, für immer"},

    {kPronoun, 0, "sie, es, er, man, ihr|ihren"},
    {kThisPlace, 0,
     "restaurant, lokal, laden, café, gasthaus|gasthof|gaststätte|wirtshaus, kneipe, imbiss, "
     "bäckerei, pizzeria, wirt|inhaber, tür|türen, nachteil|manko"},
    {kPart, 0, "küche, bar, theke, buffet"},
    {kOtherThing, 0,
     "terrasse, biergarten, happy hour, lieferservice|lieferung, parkplatz|parkhaus, straße, "
     "restaurants, lokale, läden, alles, nichts"},
    {kOtherPlace, 0, "nebenan, gegenüber, nachbar"},
    {kAnother, 0, "andere|anderes|anderen|anderer"},
    {kUnlike, 0, "anders als, im gegensatz"},
    {kSpeaker, 0, "ich"},
    {kSpeaker, 1, "wir"},
    {kThe, 0, "der, die, das, den, dem, ein|eine|einem|einen, mein|meine|unser|unsere"},
    {kThis, 0, "dieses|dieser|diese"},

    {kAnd, 0, "und, &, /, +, sowie"},
    {kOr, 0, "oder"},
    {kBut, 0, "aber, sondern, jedoch"},
    {kBreak, 0, "weil, denn, dass, als, deshalb, also, obwohl"},
    {kFiller, 0,
     "hier, am, an, im, in, zum, für, da, dort, leider, immer, auch, schon, bereits, erst, sogar, "
     "wieder, sehr, ganz, ganztägig, den ganzen tag, durchgehend, generell, grundsätzlich, "
     "pünktlich, meist|meistens, übrigens, achtung, allerdings, komplett, jeweils, :"},
};

}  // namespace

Language German() {
  return {.phrases = kPhrases,
          .enough = "geschlossen gibt existiert 24hour rund",
          .adverb_ending = "weise",
          .free_order = true,
          .clock_of_24_hours = true};
}

}  // namespace maitre::statements
