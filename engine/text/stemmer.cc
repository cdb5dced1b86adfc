#include "engine/text/stemmer.h"

#include <libstemmer.h>

#include <array>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"

namespace maitre {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kExceptions[] = {
    {"til", "until"},     {"till", "until"},      {"noon", "12pm"},
    {"midnight", "12am"}, {"evening", "evening"}, {"evenings", "evening"},
};

// The stems that a thread keeps: 512 KB, which knows nine in ten of a request's distinct words.
constexpr size_t kRecentStems = 1 << 14;

std::string StemAfresh(absl::string_view word) {
  for (const auto& [exception, stem] : kExceptions) {
    if (word == exception) return std::string(stem);
  }
  thread_local const std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer(
      sb_stemmer_new("porter", "UTF_8"), sb_stemmer_delete);
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer.get(), reinterpret_cast<const sb_symbol*>(word.data()), word.size());
  if (stem == nullptr) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(stem),
          static_cast<size_t>(sb_stemmer_length(stemmer.get()))};
}

using Padded = std::array<char, 16>;

// The one place where this thread may keep a word and its stem.
std::pair<Padded, Padded>& PlaceOf(absl::string_view word) {
  thread_local std::vector<std::pair<Padded, Padded>> recent(kRecentStems);
  return recent[absl::Hash<absl::string_view>()(word) % kRecentStems];
}

}  // namespace

void PrefetchStem(absl::string_view word) { __builtin_prefetch(&PlaceOf(word)); }

std::string Stem(absl::string_view word) {
  if (word.size() <= 2) return std::string(word);
  if (word.size() >= sizeof(Padded)) return StemAfresh(word);
  Padded padded = {};
  word.copy(padded.data(), word.size());
  auto& [known, stem] = PlaceOf(word);
  if (known != padded) {
    Padded fresh = {};
    StemAfresh(word).copy(fresh.data(), fresh.size() - 1);
    known = padded;
    stem = fresh;
  }
  return stem.data();
}

}  // namespace maitre
