#include "engine/records/hours_text/vocabulary.h"

#include "absl/strings/str_split.h"
#include "engine/records/hours_text/folding.h"

namespace maitre::hours_text {

void Vocabulary::Add(absl::string_view phrases, Kind kind, int value) {
  for (const absl::string_view phrase : absl::StrSplit(phrases, '|', absl::SkipEmpty())) {
    const std::string folded = Fold(phrase).value().text;
    AddFolded(folded, kind, value);
    AddFolded(WithoutAccents(folded), kind, value);
  }
}

void Vocabulary::AddFolded(absl::string_view phrase, Kind kind, int value) {
  std::string key(TakePiece(phrase));
  pieces_.insert(key);
  for (absl::string_view piece = TakePiece(phrase); !piece.empty(); piece = TakePiece(phrase)) {
    pieces_.emplace(piece);
    entries_[key].begins_longer = true;
    key.append(piece.data(), piece.size());
  }
  if (Entry& entry = entries_[key]; entry.kind == Kind::kOtherWord) {
    entry.kind = kind;
    entry.value = value;
  }
}

Vocabulary::Match Vocabulary::Find(absl::string_view folded) const {
  Match longest;
  std::string key;
  absl::string_view rest = folded;
  for (absl::string_view piece = TakePiece(rest); !piece.empty(); piece = TakePiece(rest)) {
    const auto found = entries_.find(key.append(piece.data(), piece.size()));
    if (found == entries_.end()) break;
    const Entry& entry = found->second;
    if (entry.kind != Kind::kOtherWord) {
      longest = {entry.kind, entry.value, folded.size() - rest.size()};
    }
    if (!entry.begins_longer) break;
  }
  return longest;
}

}  // namespace maitre::hours_text
