#include "engine/hours/statements/statement.h"
#include "engine/hours/statements/vocabulary.h"

namespace maitre::statements {
namespace {

using enum Role;
using day_form::kHabit;
using day_form::kShort;

constexpr Phrases kPhrases[] = {
    {kIdiom, 0,
     "cuisine ouverte, ciel ouvert, yeux fermés, ouvre|ouvrir l appétit, de|à la ferme, "
     "le seul, la seule, non seulement, pas seulement, mon jour de repos|congé"},

    {kOpen, 0,
     "ouvert|ouverte|ouverts|ouvertes, ouvre|ouvrent|ouvrir|ouvrons|ouvrira|ouvriront, "
     "ouvre|ouvrent ses|leurs|les portes, lève|lèvent le rideau"},
    {kOpen, form::kPast, "ouvrait|ouvraient"},
    {kOpen, form::kNoun, "ouverture, heure d ouverture"},
    {kOpen, form::kWeak | form::kOfTimes,
     "commence|commencent|démarre|démarrent|débute, commence|commencent à servir"},
    {kOpen, form::kAgain, "rouvert|réouvert|rouvre|rouvrent|réouverture"},
    {kClose, 0,
     "fermé|fermée|fermés|fermées|ferment|fermer|fermons|fermera|fermeront, porte close, "
     "ferme|ferment ses|leurs|les portes, baisse|baissent le rideau, portes closes"},
    {kClose, form::kPast, "fermait|fermaient"},
    {kClose, form::kFinal,
     "a|ont fermé, fermé ses|leurs portes, fait faillite, n existe plus, mis la clé sous la porte"},
    {kClose, form::kNoun, "fermeture, heure de fermeture"},
    {kClose, form::kWeak | form::kOfTimes,
     "termine|terminent|finit|finissent|arrête|arrêtent, arrête|arrêtent de servir, fin du "
     "service"},
    {kClose, form::kOfDays | form::kNoun,
     "relâche, repos, jour de repos|fermeture|congé, fermeture|repos hebdomadaire, "
     "se repose|reposent"},
    {kHours, form::kNoun, "horaire|horaires, heures|horaires d ouverture"},
    {kHours, form::kWeak,
     "sert|servent, service, travaille|travaillent, accueille|accueillent, on peut y "
     "manger|aller|venir, on peut manger|venir"},
    {kVisit, 0,
     "allé|allée|allés|allées|allez|aller, venu|venue|venus|venues|venez, arrivé|arrivée|arrivés, "
     "passé|passée|passés, mangé, dîné, réservé, essayé"},

    {kDays, 1, "lundi, lun"},
    {kDays, 2, "mardi, mar"},
    {kDays, 4, "mercredi"},
    {kDays, 8, "jeudi"},
    {kDays, 16, "vendredi, ven"},
    {kDays, 32, "samedi, sam"},
    {kDays, 64, "dimanche, dim"},
    {kDays, 1 | kHabit, "lundis, le|chaque lundi"},
    {kDays, 2 | kHabit, "mardis, le|chaque mardi"},
    {kDays, 4 | kHabit, "mercredis, le|chaque mercredi"},
    {kDays, 8 | kHabit, "jeudis, le|chaque jeudi"},
    {kDays, 16 | kHabit, "vendredis, le|chaque vendredi"},
    {kDays, 32 | kHabit, "samedis, le|chaque samedi"},
    {kDays, 64 | kHabit, "dimanches, le|chaque dimanche"},
    {kDays, 4 | kShort, "mer"},
    {kDays, 8 | kShort, "jeu"},
    {kDays, kWeekend | kHabit, "weekend|weekends, week end|ends, week - end|ends, fin de semaine"},
    {kDays, kWeekdays | kHabit, "en semaine, la semaine"},
    {kDays, kEveryDay | kHabit,
     "tous les jours|soirs, chaque jour, toute la semaine, 7 j / 7, 7 / 7, 7 jours sur 7, "
     "sept jours sur sept, tlj, tous les jours de la semaine"},
    {kSameDay, 0, "ce jour - là"},

    {kPeriod, kBreakfast, "petit déjeuner, petit - déjeuner"},
    {kPeriod, kBrunch, "brunch"},
    {kPeriod, kLunch, "déjeuner, le|ce|du midi, midis"},
    {kPeriod, kDinner, "dîner, souper"},
    {kPeriod, kMorning, "matin|matins, du matin|mat"},
    {kPeriod, kAfternoon, "après - midi, de l après - midi"},
    {kPeriod, kEvening, "soir|soirs|soirée, du soir"},
    {kPeriod, kLateNight, "nuit, toute la nuit"},
    {kPeriod, kLate, "tard"},
    {kPeriod, kEarly, "tôt"},
    {kAllHours, 0, "24 h / 24, 24 / 24|7, 24 h|heures sur 24, jour et nuit"},

    {kNumber, 1, "une heure"},
    {kNumber, 2, "deux"},
    {kNumber, 3, "trois"},
    {kNumber, 4, "quatre"},
    {kNumber, 5, "cinq"},
    {kNumber, 6, "six"},
    {kNumber, 7, "sept"},
    {kNumber, 8, "huit"},
    {kNumber, 9, "neuf"},
    {kNumber, 10, "dix"},
    {kNumber, 11, "onze"},
    {kNamedTime, 12 * 60, "midi"},
    {kNamedTime, 0, "minuit"},
    {kAfterHour, 30, "et demie|demi, trente"},
    {kAfterHour, 15, "et quart"},
    {kAfterHour, -15, "moins le quart"},
    {kOClock, 0, "pile"},
    {kOClock, 1, "h, heure|heures"},
    {kUnit, 0, "minutes|jours|semaines|mois|ans|euros|personnes|tables|étoiles|fois"},

    {kAtOrTo, 0, "à, au"},
    {kAbout, 0, "vers, environ"},
    {kFrom, 0, "de, du, dès, à partir de"},
    {kUntil, 0, "jusqu à|au, jusque, jusqu"},
    {kAfter, 0, "après"},
    {kBefore, 0, "avant"},
    {kBetween, 0, "entre"},
    {kExcept, 0, "sauf, excepté, hormis, à part, à l exception du|de"},

    {kBe, 0, "est|sont|être|soit|soient|reste|restent|sommes|suis|fait|font"},
    {kBe, 1, "était|étaient|été"},
    {kHave, 0, "ont, avons, ai"},
    {kNot, 0, "pas, ni"},
    {kNot, not_form::kNever, "jamais"},
    {kHalfNot, 0, "ne, n"},
    {kAnyMore, 0, "plus"},
    {kOnlyAfterNot, 0, "que, qu"},
    {kOnly, 0, "seulement, uniquement"},
    {kNow, 0, "maintenant, désormais, dorénavant, à présent, nouveaux|nouvel"},
    {kStill, 0, "encore, déjà"},
    {kFormerly, 0, "autrefois, auparavant, au début, à l époque"},
    {kWish, 0, "si seulement, aimerais|aimerait|aimerions, souhaiterais"},
    {kShould, 0, "devrait|devraient"},
    {kIf, 0, "si, s ils|il"},
    {kUnsure, 0, "espère, peut - être, sais pas, pensais|croyais, cherchions|cherchais"},
    {kWill, 0, "irons|irai|reviendrons|reviendrai, bientôt, va|vont"},
    {kHedge, 0, "crois, pense, semble, parfois"},
    {kWhy, 0, "pourquoi"},
    {kOnce, 0,
     "aujourdhui, hier, demain, dernier, prochain, "
     "janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre"},
    {kOccasion, 0,
     "férié|fériés, noël|pâques|réveillon, nouvel an, vacances, congés, travaux|rénovation, "
     "soirée privée, privatisé, mariage, exceptionnellement|exceptionnelle|temporairement, "
     "en été|hiver"},
    {kForGood, 0, "définitivement, définitive, pour de bon, pour toujours"},

    {kPronoun, 0, "il|ils|elle|elles, c, ça, leur|leurs"},
    {kThisPlace, 0,
     "restaurant, resto, établissement, endroit, lieu, adresse, café, bistrot|bistro, brasserie, "
     "boulangerie, maison, patron|patrons, équipe, porte|portes, bémol, dommage"},
    {kPart, 0, "cuisine|cuisines, bar, salle"},
    {kOtherThing, 0,
     "terrasse, happy hour, menu|formule, livraison, parking, rue, restaurants, restos, autres, "
     "rien, tout est|était"},
    {kOtherPlace, 0, "d à côté, d en face, voisin|voisine"},
    {kAnother, 0, "autre"},
    {kUnlike, 0, "contrairement"},
    {kSpeaker, 0, "je, j, on, vous"},
    {kSpeaker, 1, "nous"},
    {kThe, 0, "le, la, les, l, un, une, mon|ma|notre"},
    {kThis, 0, "ce, cet, cette"},

    {kAnd, 0, "et, &, /, ainsi que"},
    {kOr, 0, "ou"},
    {kBut, 0, "mais, cependant, par contre"},
    {kWhich, 0, "qui"},
    {kBreak, 0, "car, donc, parce que|qu, puisque, alors, comme"},
    {kWhen, 0, "quand, lorsque"},
    {kFiller, 0,
     "en, pour, y, d, se, s, très, toujours, aussi, même, tous, toute la journée, jour, "
     "ici, attention, hélas, non - stop, en continu, :"},
};

}  // namespace

Language French() {
  return {.phrases = kPhrases,
          .enough = "fermé fermée fermés fermeture faillite existe clé 24hour",
          .adverb_ending = "ment",
          .free_order = true,
          .clock_of_24_hours = true};
}

}  // namespace maitre::statements
