#include "engine/text/languages.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_split.h"
#include "maitre/hash.h"
#include "maitre/views.h"

namespace maitre {
namespace {

// A language's count is one byte, so their product must stay under 256.
constexpr size_t kWordsRead = 40;
constexpr size_t kReviewsRead = 6;

// In the order of Language, and spelled as the tokeniser does. Each has its function words, and a
// few words that are often all that a short review says. A word that two languages share must be
// listed for both. These lists choose stemmers, so a change to them needs a new TokeniserVersion.
constexpr std::array<const char*, kLanguageCount> kCommonWords = {
    "the and a an i to of is was it in for this that with my we they you but on are have had not "
    "at so were be very its here there our me no as all if from or has been will just do only "
    "good great best love nice food place service delicious excellent friendly open opens closed "
    "closes until late hours lunch dinner breakfast mondays sundays",

    "el la los las de del y en que es un una muy con por para no se lo le al a me mi su pero más "
    "como todo este esta está están son fue hay nos sin también hasta si o bien bueno buena "
    "comida lugar sitio servicio excelente rico abre abren abierto cierra cierran cerrado lunes "
    "domingo domingos",

    "le la les l de d des du et est un une à a au en que qu qui très pour pas ne n c j je on nous "
    "il ils ce dans sur avec mais plus tout sont été était y se si me bien bon bonne service "
    "excellent accueil repas plats ouvert ouvre fermé ferme jusqu lundi dimanche",

    "der die das den dem des und ist ein eine einen ich wir es sie man war was sind hat sehr nicht "
    "mit für auf zu im in an am um ab von auch aber hier so wie nur noch immer bis gut gutes "
    "lecker essen service geöffnet geschlossen ruhetag uhr montag montags sonntag sonntags",

    "il lo la le i gli l di del della e è un una che con per non a al in da si mi ma molto più "
    "come anche sono siamo ho abbiamo tutto questo fino buono buona ottimo ottima cibo locale "
    "servizio aperto chiuso lunedì domenica",

    "o a os as de do da dos das e é um uma que com por para não no na em ao se me mas muito mais "
    "como também foi são está tem eu até bem bom boa ótimo ótima comida lugar atendimento "
    "excelente aberto fechado domingo domingos",

    "de het een en is was van in op met voor te dat die ik we wij je ze er niet maar ook zijn "
    "waren heel erg zeer naar bij hier tot om al goed lekker heerlijk eten service open geopend "
    "gesloten maandag zondag",

    "и в не на с что я мы а но очень это все всё как по к у из за для до было был была есть здесь "
    "вкусно место еда хороший отличный открыто закрыто работает",
};

struct CommonWords {
  WordTable table;
  std::vector<uint64_t> votes;  // By id in the table.
  absl::flat_hash_map<uint64_t, uint64_t> votes_by_hash;
};

const CommonWords& Common() {
  static const CommonWords common = [] {
    CommonWords all;
    for (size_t language = 0; language < kLanguageCount; ++language) {
      for (const absl::string_view word : absl::StrSplit(kCommonWords[language], ' ')) {
        const uint32_t id = all.table.Add(word);
        all.votes.resize(all.table.size());
        all.votes[id] |= uint64_t{1} << 8 * language;
        all.votes_by_hash[sdk::Hash({word.data(), word.size()})] = all.votes[id];
      }
    }
    return all;
  }();
  return common;
}

Language Winner(uint64_t votes) {
  const auto counts = std::bit_cast<std::array<uint8_t, kLanguageCount>>(votes);
  return static_cast<Language>(std::ranges::max_element(counts) - counts.begin());
}

}  // namespace

LanguageDetector::LanguageDetector(const WordTable& words) : votes_(words.size() + 1) {
  // The common words that the table lacks all land on the spare last entry.
  const std::vector<uint32_t> ids = words.FindEach(Common().table);
  for (size_t i = 0; i < ids.size(); ++i) votes_[ids[i]] = Common().votes[i];
}

Language LanguageDetector::Of(absl::Span<const uint32_t> tokens) const {
  uint64_t votes = 0;
  for (const uint32_t token : tokens.subspan(0, kWordsRead)) votes += votes_[token];
  return Winner(votes);
}

Language LanguageOf(const MaitreCorpus& corpus, const MaitreRow& row) {
  const auto& votes_by_hash = Common().votes_by_hash;
  uint64_t votes = 0;
  for (size_t i = 0; i < std::min<size_t>(row.review_count, kReviewsRead); ++i) {
    const std::span<const uint32_t> tokens = sdk::TokensOf(corpus.reviews[row.reviews[i]]);
    for (const uint32_t token : tokens.first(std::min(tokens.size(), kWordsRead))) {
      const auto found = votes_by_hash.find(corpus.words[token].hash);
      if (found != votes_by_hash.end()) votes += found->second;
    }
  }
  return Winner(votes);
}

}  // namespace maitre
