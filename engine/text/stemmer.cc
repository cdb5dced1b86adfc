#include "engine/text/stemmer.h"

#include <libstemmer.h>

#include <array>
#include <memory>
#include <new>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace maitre {
namespace {

struct Rules {
  const char* algorithm;
  // Entries of the form STEM=WORD,WORD. A change to them needs a new TokeniserVersion.
  const char* exceptions;
};

// In the order of Language.
constexpr std::array<Rules, kLanguageCount> kRules = {{
    {"porter", "until=til,till 12pm=noon 12am=midnight evening=evening,evenings"},
    {"spanish",
     "mondai=lunes tuesdai=martes wednesdai=miércoles,miercoles thursdai=jueves fridai=viernes "
     "saturdai=sábado,sábados,sabado,sabados sundai=domingo,domingos weekend=finde "
     "breakfast=desayuno,desayunos,desayunar lunch=almuerzo,almuerzos,almorzar,mediodía,mediodia "
     "dinner=cena,cenas,cenar night=noche,noches,madrugada 12am=medianoche until=hasta "
     "open=abre,abren,abierto,abierta,abiertos,abrir onli=solo,sólo "
     "close=cierra,cierran,cerrado,cerrada,cerrados,cerrar"},
    {"french",
     "mondai=lundi,lundis tuesdai=mardi,mardis wednesdai=mercredi,mercredis thursdai=jeudi,jeudis "
     "fridai=vendredi,vendredis saturdai=samedi,samedis sundai=dimanche,dimanches lunch=midi "
     "dinner=dîner,diner,souper morn=matin,matins evening=soir,soirs,soirée night=nuit "
     "12am=minuit late=tard until=jusqu not=pas onli=seulement,uniquement "
     "open=ouvre,ouvrent,ouvert,ouverte,ouverts close=ferme,ferment,fermé,fermée,fermés"},
    {"german",
     "mondai=montag,montags tuesdai=dienstag,dienstags wednesdai=mittwoch,mittwochs "
     "thursdai=donnerstag,donnerstags fridai=freitag,freitags saturdai=samstag,samstags,sonnabend "
     "sundai=sonntag,sonntags weekend=wochenende breakfast=frühstück,frühstücken "
     "lunch=mittag,mittags,mittagessen,mittagstisch,mittagspause dinner=abendessen morn=morgens "
     "afternoon=nachmittag,nachmittags evening=abend,abends night=nacht,nachts 12am=mitternacht "
     "late=spät until=bis not=nicht onli=nur open=geöffnet,öffnet,öffnen,offen "
     "close=geschlossen,schließt,schließen,ruhetag"},
    {"italian",
     "mondai=lunedì tuesdai=martedì wednesdai=mercoledì thursdai=giovedì fridai=venerdì "
     "saturdai=sabato sundai=domenica breakfast=colazione lunch=pranzo dinner=cena evening=sera "
     "night=notte 12am=mezzanotte until=fino not=non open=apre,aperto,aperta "
     "close=chiude,chiuso,chiusa"},
    {"portuguese",
     "saturdai=sábado,sábados sundai=domingo,domingos lunch=almoço,almoçar dinner=jantar "
     "night=noite,madrugada until=até not=não open=abre,aberto,aberta close=fecha,fechado,fechada"},
    {"dutch",
     "mondai=maandag tuesdai=dinsdag wednesdai=woensdag thursdai=donderdag fridai=vrijdag "
     "saturdai=zaterdag sundai=zondag breakfast=ontbijt dinner=diner evening=avond night=nacht "
     "until=tot not=niet open=geopend,open close=gesloten,sluit"},
    {"russian",
     "mondai=понедельник tuesdai=вторник thursdai=четверг fridai=пятница,пятницу "
     "saturdai=суббота,субботу sundai=воскресенье breakfast=завтрак lunch=обед dinner=ужин "
     "open=открыто,открыт close=закрыто,закрыт"},
}};

using Exceptions = absl::flat_hash_map<absl::string_view, absl::string_view>;

const Exceptions& ExceptionsOf(size_t language) {
  static const std::array<Exceptions, kLanguageCount> all = [] {
    std::array<Exceptions, kLanguageCount> stems;
    for (size_t i = 0; i < kLanguageCount; ++i) {
      for (const absl::string_view entry : absl::StrSplit(kRules[i].exceptions, ' ')) {
        const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(entry, '=');
        for (const absl::string_view word : absl::StrSplit(parts.second, ','))
          stems[i][word] = parts.first;
      }
    }
    return stems;
  }();
  return all[language];
}

struct DeleteStemmer {
  void operator()(sb_stemmer* stemmer) const { sb_stemmer_delete(stemmer); }
};

std::string SnowballStem(absl::string_view word, size_t language) {
  thread_local std::array<std::unique_ptr<sb_stemmer, DeleteStemmer>, kLanguageCount> stemmers;
  auto& stemmer = stemmers[language];
  if (stemmer == nullptr) stemmer.reset(sb_stemmer_new(kRules[language].algorithm, "UTF_8"));
  if (stemmer == nullptr) throw std::bad_alloc();
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer.get(), reinterpret_cast<const sb_symbol*>(word.data()), word.size());
  if (stem == nullptr) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(stem),
          static_cast<size_t>(sb_stemmer_length(stemmer.get()))};
}

}  // namespace

std::string Stem(absl::string_view word, Language language) {
  if (word.size() <= 2) return std::string(word);
  const auto number = static_cast<size_t>(language);
  const Exceptions& exceptions = ExceptionsOf(number);
  if (const auto found = exceptions.find(word); found != exceptions.end())
    return std::string(found->second);
  if (language == Language::kEnglish) return SnowballStem(word, number);
  // A time such as "10am" must be the same in every language.
  if (absl::ascii_isdigit(word.front())) return std::string(word);
  std::string stem = SnowballStem(word, number);
  return stem.empty() || stem.size() > word.size() ? std::string(word) : stem;
}

}  // namespace maitre
