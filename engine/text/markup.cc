#include "engine/text/markup.h"

#include <utf8proc.h>

#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace maitre {
namespace {

// These bound the search for an end, so that no text takes quadratic time.
constexpr size_t kLongestTag = 512;
constexpr size_t kLongestName = 10;
constexpr uint32_t kLastCodePoint = 0x10ffff;

constexpr char kLineTags[] =
    "blockquote body br dd div dl dt h1 h2 h3 h4 h5 h6 hr html li ol p "
    "pre table tbody td th tr ul";
constexpr char kInlineTags[] =
    "a b big center code del em font i img s small span strike strong sub sup u wbr";

// HTML's names for the code points from U+00A0 to U+00FF, in order.
constexpr char kLatin1Names[] =
    "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn "
    "sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave "
    "Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml "
    "ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN "
    "szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave "
    "iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute "
    "ucirc uuml yacute thorn yuml";

using CodesByName = absl::flat_hash_map<absl::string_view, int32_t>;

const CodesByName& Tags() {
  static const CodesByName tags = [] {
    CodesByName all;
    for (const absl::string_view name : absl::StrSplit(kLineTags, ' ')) all[name] = '\n';
    for (const absl::string_view name : absl::StrSplit(kInlineTags, ' ')) all[name] = ' ';
    return all;
  }();
  return tags;
}

const CodesByName& Entities() {
  static const CodesByName entities = [] {
    CodesByName all = {{"amp", '&'},     {"lt", '<'},      {"gt", '>'},     {"quot", '"'},
                       {"apos", '\''},   {"lsquo", U'‘'},  {"rsquo", U'’'}, {"ldquo", U'“'},
                       {"rdquo", U'”'},  {"bdquo", U'„'},  {"ndash", U'–'}, {"mdash", U'—'},
                       {"hellip", U'…'}, {"bull", U'•'},   {"euro", U'€'},  {"trade", U'™'},
                       {"oelig", U'œ'},  {"hearts", U'♥'}, {"OElig", U'Œ'}};
    int32_t code = 0xa0;
    for (const absl::string_view name : absl::StrSplit(kLatin1Names, ' ')) all[name] = code++;
    return all;
  }();
  return entities;
}

std::optional<int32_t> Find(const CodesByName& codes, absl::string_view name) {
  const auto found = codes.find(name);
  return found == codes.end() ? std::nullopt : std::optional(found->second);
}

// Both of these take what follows the opening mark, and remove the rest of the markup from it.
std::optional<int32_t> TakeTag(absl::string_view& rest, absl::string_view closing_mark) {
  const size_t end = rest.substr(0, kLongestTag).find(closing_mark);
  if (end == absl::string_view::npos) return std::nullopt;
  const absl::string_view inside = absl::StripPrefix(rest.substr(0, end), "/");
  const size_t name_size = std::ranges::find_if_not(inside, absl::ascii_isalnum) - inside.begin();
  const absl::string_view attributes = inside.substr(name_size);
  // Attributes have values, which tells `<a href="x">` from "<a bit salty>".
  const bool bare = attributes.find_first_not_of(" /") == absl::string_view::npos;
  if (!bare && !(attributes.front() == ' ' && absl::StrContains(attributes, '=')))
    return std::nullopt;
  rest.remove_prefix(end + closing_mark.size());
  return Find(Tags(), absl::AsciiStrToLower(inside.substr(0, name_size)));
}

std::optional<int32_t> TakeReference(absl::string_view& rest) {
  const size_t end = rest.substr(0, kLongestName).find(';');
  if (end == absl::string_view::npos) return std::nullopt;
  absl::string_view name = rest.substr(0, end);
  rest.remove_prefix(end + 1);
  if (!absl::ConsumePrefix(&name, "#")) return Find(Entities(), name);
  const bool hex = absl::ConsumePrefix(&name, "x") || absl::ConsumePrefix(&name, "X");
  uint32_t code = 0;
  if (!(hex ? absl::SimpleHexAtoi(name, &code) : absl::SimpleAtoi(name, &code)))
    return std::nullopt;
  return code <= kLastCodePoint ? code : ' ';
}

}  // namespace

std::optional<Markup> ReadMarkup(absl::string_view text) {
  const auto after = [&](absl::string_view mark, auto take) -> std::optional<Markup> {
    absl::string_view rest = text;
    if (!absl::ConsumePrefix(&rest, mark)) return std::nullopt;
    const std::optional<int32_t> code = take(rest);
    if (!code) return std::nullopt;
    return Markup{*code, text.size() - rest.size()};
  };
  if (const auto tag = after("<", [](auto& rest) { return TakeTag(rest, ">"); })) return tag;
  if (const auto tag = after("&lt;", [](auto& rest) { return TakeTag(rest, "&gt;"); })) return tag;
  if (const auto reference = after("&amp;", TakeReference)) return reference;
  return after("&", TakeReference);
}

std::string WithoutMarkup(absl::string_view sentence) {
  std::string plain;
  bool after_tag = false;
  while (!sentence.empty()) {
    const std::optional<Markup> markup = ReadMarkup(sentence);
    std::string next(1, sentence.front());
    sentence.remove_prefix(markup ? markup->size : 1);
    if (markup && (markup->code <= ' ' || !utf8proc_codepoint_valid(markup->code))) {
      after_tag = true;
      continue;
    }
    if (markup) {
      utf8proc_uint8_t bytes[4];
      next.assign(bytes, bytes + utf8proc_encode_char(markup->code, bytes));
    }
    // A tag between two words leaves a space.
    if (std::exchange(after_tag, false) && !plain.ends_with(' ') &&
        !absl::StrContains(" .,;:!?)", next)) {
      plain += ' ';
    }
    plain += next;
  }
  absl::StripAsciiWhitespace(&plain);
  return plain;
}

}  // namespace maitre
