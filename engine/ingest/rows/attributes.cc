#include "engine/ingest/rows/attributes.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/ingest/formats/list_cells.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

// Gives one spelling to what JSON, Python and spreadsheets write differently. Yelp's attributes are
// as Python prints them, such as "u'free'".
absl::string_view Plain(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const size_t opening = absl::StartsWith(text, "u'") ? 2 : absl::StartsWith(text, "'") ? 1 : 0;
  if (opening > 0 && text.size() > opening && text.back() == '\'') {
    return text.substr(opening, text.size() - opening - 1);
  }
  if (absl::EqualsIgnoreCase(text, "true")) return "true";
  if (absl::EqualsIgnoreCase(text, "false")) return "false";
  // In lower case, it is an answer, as in Yelp's "Alcohol": "none".
  return IsNullMarker(text) && text != "none" ? "" : text;
}

}  // namespace

void AttributeReader::AddPlain(absl::string_view name, const Node& value) {
  if (value.is_text() && !LooksPacked(value.text)) return Keep(name, Plain(value.text));
  unread_.emplace_back(name);
}

void AttributeReader::AddNested(const std::string& name, const Node& packed) {
  // Maitre's own export is taken as it is.
  const bool exported = row_.Has(Field::kUnknownDays) && !name.empty();
  if (exported && packed.is_text()) return Keep(name, packed.text);
  if (name.size() > kMaxAttributeNameBytes) return Keep(name, "");
  const Node& value = row_.Unpacked(packed);
  if (value.is_list()) return AddList(name, value);
  if (value.is_text() && !name.empty()) return Keep(name, Plain(value.text));
  if (value.is_text() && !IsNullMarker(value.text)) unread_.push_back(packed.name);
  for (const Node& member : value.parts) {
    AddNested(absl::StrCat(name, name.empty() ? "" : ".", member.name), member);
  }
}

void AttributeReader::AddList(const std::string& name, const Node& list) {
  for (const Node& item : list.parts) {
    if (!item.is_text() || LooksPacked(item.text)) {
      AddNested(name, item);
      continue;
    }
    // Yelp has written ["BikeParking: True"], and UCSD has {"Amenities": ["Good for kids"]}.
    const std::pair<std::string, std::string> said =
        absl::StrSplit(item.text, absl::MaxSplits(": ", 1));
    if (said.first.empty()) continue;
    const std::string whole = absl::StrCat(name, name.empty() ? "" : ".", said.first);
    if (LooksPacked(said.second)) {
      AddNested(whole, row_.Hold({.text = said.second}));
    } else {
      Keep(whole, said.second.empty() ? "true" : Plain(said.second));
    }
  }
}

void AttributeReader::Keep(absl::string_view name, absl::string_view text) {
  const size_t bytes = attributes_.bytes().size() + name.size() + text.size();
  if (name.size() > kMaxAttributeNameBytes || text.size() > kMaxAttributeValueBytes ||
      bytes > kMaxAttributesBytes || !IsUtf8(text)) {
    unread_.emplace_back(name.substr(0, kMaxAttributeNameBytes));
    return;
  }
  if (!name.empty()) attributes_.Add(name, text);
}

}  // namespace maitre
