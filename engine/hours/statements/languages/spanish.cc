#include "engine/hours/statements/statement.h"
#include "engine/hours/statements/vocabulary.h"

namespace maitre::statements {
namespace {

using enum Role;
using day_form::kHabit;
using day_form::kShort;

constexpr Phrases kPhrases[] = {
    {kIdiom, 0,
     "cocina|barra|mente abierta, menú cerrado, cielo|micrófono abierto, mi día libre, "
     "no solo, lo único, el único, la única, abre|abren|abrir el apetito"},

    {kOpen, 0,
     "abre|abren|abrir|abrimos|abra|abran|abriendo|abrirá|abrirán, "
     "abierto|abierta|abiertos|abiertas, abre|abren sus|las puertas, "
     "levanta|levantan|sube|suben la persiana"},
    {kOpen, form::kPast, "abrió|abrieron|abría|abrían|abriera|abrieran|abriese|abriesen"},
    {kOpen, form::kNoun, "apertura, hora de apertura"},
    {kOpen, form::kWeak | form::kOfTimes,
     "empieza|empiezan|comienza|comienzan|arranca|arrancan, "
     "empieza|empiezan|comienza|comienzan a servir|atender"},
    {kOpen, form::kAgain,
     "reabierto|reabrió|reabrieron|reabre|reabren|reapertura, vuelto|volvió|volvieron a abrir"},
    {kClose, 0,
     "cierra|cierran|cerrar|cerramos|cierren|cerrando|cerrará|cerrarán, "
     "cerrado|cerrada|cerrados|cerradas, cierra|cierran sus|las puertas, "
     "baja|bajan la persiana, echa|echan el cierre"},
    {kClose, form::kPast, "cerraba|cerraban|cerrara|cerraran|cerrase|cerrasen"},
    {kClose, form::kPast | form::kFinal,
     "cerró|cerraron, ha|han cerrado, cerró|cerrado sus puertas, quebró, ya no existe"},
    {kClose, form::kNoun, "cierre, hora de|del cierre"},
    {kClose, form::kWeak | form::kOfTimes,
     "termina|terminan|acaba|acaban, deja|dejan de servir|atender"},
    {kClose, form::kOfDays | form::kNoun,
     "descanso, descansa|descansan, libra|libran, día de descanso|cierre, día libre, "
     "descanso semanal"},
    {kHours, form::kNoun, "horario|horarios, horario de apertura|atención"},
    {kHours, form::kWeak,
     "atiende|atienden, sirve|sirven, funciona|funcionan, trabaja|trabajan, servicio, se puede "
     "ir|pedir, puedes ir|pedir"},
    {kVisit, 0,
     "fui|fuimos|ir|vayas|vayáis|vayan|voy|vamos, vine|vinimos, llegué|llegamos, comí|comimos, "
     "cené|cenamos, estuve|estuvimos, pasé|pasamos, reservé|reservamos, intenté|intentamos"},

    {kDays, 1, "lunes, lun"},
    {kDays, 2, "martes"},
    {kDays, 4, "miércoles, mié"},
    {kDays, 8, "jueves, jue"},
    {kDays, 16, "viernes, vie"},
    {kDays, 32, "sábado, sáb"},
    {kDays, 64, "domingo, dom"},
    {kDays, 1 | kHabit, "los|cada lunes"},
    {kDays, 2 | kHabit, "los|cada martes"},
    {kDays, 4 | kHabit, "los|cada miércoles"},
    {kDays, 8 | kHabit, "los|cada jueves"},
    {kDays, 16 | kHabit, "los|cada viernes"},
    {kDays, 32 | kHabit, "sábados, cada sábado"},
    {kDays, 64 | kHabit, "domingos, cada domingo"},
    {kDays, 2 | kShort, "mar"},
    {kDays, kWeekend | kHabit, "fin|fines de semana, finde|findes"},
    {kDays, kWeekdays | kHabit, "entre semana, laborables, días laborables|hábiles"},
    {kDays, kEveryDay | kHabit,
     "todos los días, todas las noches, cada día, a diario, toda la semana, siete|7 días, "
     "siete|7 días a|de la semana, todos los días de la semana"},
    {kSameDay, 0, "ese día"},

    {kPeriod, kBreakfast, "desayuno|desayunos|desayunar"},
    {kPeriod, kLunch, "almuerzo|almuerzos|almorzar, comer, comidas, al|a mediodía"},
    {kPeriod, kDinner, "cena|cenas|cenar"},
    {kPeriod, kMorning, "de|por|en la|las mañana|mañanas"},
    {kPeriod, kAfternoon, "de|por|en la|las tarde|tardes"},
    {kPeriod, kNight, "noche|noches, de|por|en la|las noche|noches, de noche"},
    {kPeriod, kLateNight, "madrugada, de madrugada, de la madrugada, toda la noche"},
    {kPeriod, kLate, "tarde"},
    {kPeriod, kEarly, "temprano, pronto"},
    {kAllHours, 0, "24 horas|h|hs|hrs, 24 / 7, veinticuatro horas, las 24 horas del día"},

    {kNumber, 1, "la una"},
    {kNumber, 2, "dos"},
    {kNumber, 3, "tres"},
    {kNumber, 4, "cuatro"},
    {kNumber, 5, "cinco"},
    {kNumber, 6, "seis"},
    {kNumber, 7, "siete"},
    {kNumber, 8, "ocho"},
    {kNumber, 9, "nueve"},
    {kNumber, 10, "diez"},
    {kNumber, 11, "once"},
    {kNumber, 12, "doce"},
    {kNamedTime, 12 * 60, "mediodía"},
    {kNamedTime, 0, "medianoche, media noche"},
    {kAfterHour, 30, "y media|treinta"},
    {kAfterHour, 15, "y cuarto"},
    {kAfterHour, -15, "menos cuarto"},
    {kHalfOfDay, 0, "am, a . m ."},
    {kHalfOfDay, 1, "pm, p . m ., del mediodía"},
    {kOClock, 0, "en punto"},
    {kOClock, 1, "h, hs, hrs, horas"},
    {kUnit, 0, "minutos|días|semanas|meses|años|euros|pesos|personas|mesas|estrellas|veces"},

    {kAtOrTo, 0, "a, al"},
    {kAbout, 0, "sobre, hacia, alrededor de, eso de, casi"},
    {kFrom, 0, "de, del, desde, a partir de"},
    {kUntil, 0, "hasta"},
    {kAfter, 0, "después de, pasadas, más allá de"},
    {kBefore, 0, "antes de"},
    {kBetween, 0, "entre"},
    {kExcept, 0, "excepto, salvo, menos, a excepción de"},

    {kBe, 0, "es|son|está|están|estar|esté|estén|permanece|permanecen|queda|suele|suelen"},
    {kBe, 1, "era|estaba|estaban|estuvo|estuviera|estuvieran|estuviese"},
    {kHave, 0, "ha|han|hay|tiene|tienen|toman"},
    {kNot, 0, "no, ni, tampoco"},
    {kNot, not_form::kNever, "nunca, jamás"},
    {kNoLonger, 0, "ya no, dejó|dejaron|dejado de"},
    {kOnly, 0, "solo, solamente, únicamente"},
    {kNow, 0, "ahora, ya, actualmente, últimamente, nuevo"},
    {kStill, 0, "todavía, aún, sigue|siguen"},
    {kFormerly, 0, "antes, solía|solían, antiguamente, al principio"},
    {kWish, 0, "ojalá, gustaría, encantaría"},
    {kShould, 0, "debería|deberían, tendrían que"},
    {kIf, 0, "si"},
    {kUnsure, 0, "espero, quizá|quizás, tal vez, no sé, pensaba|pensé|creía, buscando|buscábamos"},
    {kWill, 0, "iremos|iré|volveremos|volveré, va|van a"},
    {kHedge, 0, "creo, parece, a veces"},
    {kWhy, 0, "por qué, cómo"},
    {kOnce, 0,
     "hoy, ayer, mañana, pasado, próximo, "
     "enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre"},
    {kOccasion, 0,
     "festivo|festivos|feriado|feriados, navidad|nochebuena|nochevieja, año nuevo, semana santa, "
     "vacaciones, reforma|reformas|obras, evento|fiesta privado|privada, boda, temporalmente, "
     "en verano|invierno"},
    {kForGood, 0, "definitivamente, permanentemente, para siempre, definitivo"},

    {kPronoun, 0, "ellos, su, sus"},
    {kThisPlace, 0,
     "restaurante, local, sitio, lugar, cafetería, café, bar, taberna, negocio, tienda, "
     "dueño|dueños, puerta|puertas, pega, pena, lástima, cartel"},
    {kPart, 0, "cocina, barra, comedor"},
    {kOtherThing, 0,
     "terraza, hora feliz, happy hour, menú, reparto, aparcamiento, calle, sitios, restaurantes, "
     "locales, lugares, nada, demás"},
    {kOtherPlace, 0, "de al lado, de enfrente, vecino"},
    {kAnother, 0, "otro|otra"},
    {kUnlike, 0, "a diferencia de|del"},
    {kSpeaker, 0, "yo, nosotros"},
    {kThe, 0, "el, la, los, las, un, una, mi, nuestro|nuestra"},
    {kThis, 0, "este"},

    {kAnd, 0, "y, e, &, /"},
    {kOr, 0, "o"},
    {kBut, 0, "pero, aunque, sino, sin embargo"},
    {kBreak, 0, "porque, así que, ya que, pues, mientras, donde"},
    {kWhen, 0, "cuando"},
    {kFiller, 0,
     "en, por, para, que, se, lo, muy, más, siempre, también, incluso, todos, todo el día, día, "
     "aquí, ojo, al público, durante, :"},
};

}  // namespace

Language Spanish() {
  return {.phrases = kPhrases,
          .enough = "cerrado cerrada cerrados existe 24hour veinticuatro",
          .adverb_ending = "mente",
          .free_order = true,
          .clock_of_24_hours = true};
}

}  // namespace maitre::statements
