#include "plugins/features/stop_words.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "maitre/hash.h"

namespace maitre::plugins {
namespace {

// The words have no apostrophes, because the tokeniser drops them.
constexpr char kStopWords[] =
    // Articles and other determiners.
    "a an the this that these those some any each every either neither both all another other such "
    "no few many much more most less own same "
    // Pronouns.
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his "
    "himself she her hers herself it its itself they them their theirs themselves who whom whose "
    "which what something anything nothing everything someone anyone everyone one "
    // Auxiliary verbs, and their contractions.
    "am is are was were be been being have has had having do does did doing will would shall "
    "should can could may might must cannot im ive id ill youre youve youll youd hes shes weve "
    "theyre theyve theyll thats theres isnt arent wasnt werent havent hasnt hadnt dont doesnt "
    "didnt wont wouldnt cant couldnt shouldnt "
    // Prepositions.
    "of in on at to for with without from by about as into onto over under up down out off through "
    "across along among against upon within "
    // Conjunctions and adverbs.
    "and or but nor so if because although though while than then whether however when where why "
    "how here there not very too also just quite rather again ever else";

}  // namespace

bool IsStopWord(uint64_t hash) {
  static const absl::flat_hash_set<uint64_t> hashes = [] {
    absl::flat_hash_set<uint64_t> all;
    for (const absl::string_view word : absl::StrSplit(kStopWords, ' ')) {
      all.insert(sdk::Hash({word.data(), word.size()}));
    }
    return all;
  }();
  return hashes.contains(hash);
}

}  // namespace maitre::plugins
