#include "engine/text/stemmer.h"

#include <libstemmer.h>

#include <memory>
#include <new>
#include <utility>

namespace maitre {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kExceptions[] = {
    {"til", "until"},     {"till", "until"},      {"noon", "12pm"},
    {"midnight", "12am"}, {"evening", "evening"}, {"evenings", "evening"},
};

}  // namespace

std::string Stem(absl::string_view word) {
  if (word.size() <= 2) return std::string(word);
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

}  // namespace maitre
