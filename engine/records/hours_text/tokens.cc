#include "engine/records/hours_text/tokens.h"

#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/quoted.h"

namespace maitre::hours_text {
namespace {

using enum Kind;

size_t DigitsAt(absl::string_view text, size_t at) {
  size_t end = at;
  while (end < text.size() && absl::ascii_isdigit(text[end])) ++end;
  return end - at;
}

int TakeDigits(absl::string_view& rest, size_t count) {
  int value = 0;
  for (const char digit : rest.substr(0, count)) value = 10 * value + (digit - '0');
  rest.remove_prefix(count);
  return value;
}

// Reads "1130", "11:30", Yelp's "11:0", "11.30" or a database's "11:30:00.000".
Token ReadNumber(absl::string_view& rest) {
  const size_t digits = DigitsAt(rest, 0);
  if (digits > 4) {
    rest.remove_prefix(digits);
    return {.kind = kOtherWord};
  }
  Token token = {
      .kind = kNumber, .value = TakeDigits(rest, digits), .digits = static_cast<int>(digits)};
  const bool dotted = absl::StartsWith(rest, ".");
  const size_t minute_digits = dotted || absl::StartsWith(rest, ":") ? DigitsAt(rest, 1) : 0;
  if (digits > 2 || minute_digits == 0) return token;

  rest.remove_prefix(1);
  token.minute = TakeDigits(rest, std::min<size_t>(minute_digits, 2));
  bool valid = minute_digits <= 2 && token.minute < 60;
  if (dotted) {
    // "31.08" is a date, and "11.5" may be half past eleven.
    valid &=
        minute_digits == 2 && token.value <= 24 && (token.minute % 5 == 0 || token.minute == 59);
  } else if (absl::StartsWith(rest, ":") && DigitsAt(rest, 1) == 2) {
    rest.remove_prefix(1);
    // "23:59:59" is how a database says "until midnight".
    const int second = TakeDigits(rest, 2);
    valid &= second == 0 || second == 59;
    if (second == 59) ++token.minute;
    if (absl::ConsumePrefix(&rest, ".")) rest.remove_prefix(DigitsAt(rest, 0));
  }
  token.kind = valid ? kClock : kOtherWord;
  return token;
}

std::optional<Kind> SignOf(char character) {
  switch (character) {
    case '-':
    case '~':
      return kTo;
    case '&':
      return kAnd;
    case '+':
      return kPlus;
    case ',':
      return kComma;
    case ':':
    case '=':
      return kColon;
    case '/':
      return kSlash;
    case ';':
    case '|':
      return kSemicolon;
    case '\n':
    case '\r':
      return kLineBreak;
    case '(':
      return kLeftRound;
    case ')':
      return kRightRound;
    case '[':
      return kLeftSquare;
    case ']':
      return kRightSquare;
    default:
      return std::nullopt;
  }
}

// Removes text from `opening` to `closing`, if `rest` begins with the one and has the other.
bool TakeEnclosed(absl::string_view& rest, char opening, char closing) {
  const size_t end = rest.front() == opening ? rest.find(closing, 1) : absl::string_view::npos;
  if (end == absl::string_view::npos) return false;
  rest.remove_prefix(end + 1);
  return true;
}

// Whether what follows a bracket is a day's hours, as in "Mon (9am-5pm)", and no holiday's name.
bool BeginsHours(absl::string_view rest, const Vocabulary* language) {
  const auto is_of_hours = [&](const Vocabulary& words) {
    const Kind kind = words.Find(rest).kind;
    return kind == kClosed || kind == kOpen || kind == kAllDay || kind == kNoon ||
           kind == kSunEvent;
  };
  if (is_of_hours(English()) || (language != nullptr && is_of_hours(*language))) return true;
  // "4th of July" has one number, and a shift has two.
  const size_t digits = DigitsAt(rest, 0);
  return digits > 0 && rest.find_first_of("0123456789", digits) < rest.find(')');
}

}  // namespace

Tokens::Tokens(const FoldedText& text, const Vocabulary* language) : written_(text.written) {
  absl::string_view rest = text.text;
  const auto offset = [&] { return text.WrittenAt(text.text.size() - rest.size()); };
  bool spaced = false;
  bool after_from = false;
  while (!rest.empty()) {
    const char first = rest.front();
    if (first == ' ' || first == '\t' || first == '.') {
      spaced |= first != '.';
      rest.remove_prefix(1);
      continue;
    }
    const size_t begin = offset();
    Token token;
    if (TakeEnclosed(rest, '"', '"')) {
      token.kind = kComment;
    } else if (first == '(' && KindFromEnd(1) == kDay && !BeginsHours(rest.substr(1), language) &&
               TakeEnclosed(rest, '(', ')')) {
      token.kind = kHolidayName;
    } else if (first == '|' && absl::ConsumePrefix(&rest, "||")) {
      token.kind = kFallback;
    } else if (const std::optional<Kind> sign = SignOf(first)) {
      token.kind = *sign;
      rest.remove_prefix(1);
    } else {
      token = ReadWord(rest, language, spaced);
    }
    token.spaced = std::exchange(spaced, false);
    token.after_from = std::exchange(after_from, token.kind == kFrom);
    token.begin = begin;
    token.end = offset();
    Append(token);
  }
  Token& last = tokens_.emplace_back();
  last.begin = last.end = written_.size();
}

Token Tokens::ReadWord(absl::string_view& rest, const Vocabulary* language, bool spaced) {
  absl::string_view after_number = rest;
  std::optional<Token> number;
  if (absl::ascii_isdigit(rest.front())) {
    number = ReadNumber(after_number);
    // "24h" is a phrase, but not in "10-24h".
    const bool closes = KindFromEnd(1) == kTo && KindFromEnd(2) != kDay;
    if (number->kind != kNumber || closes) {
      rest = after_number;
      return *number;
    }
  }

  Vocabulary::Match match = English().Find(rest);
  if (language != nullptr) {
    if (const Vocabulary::Match own = language->Find(rest);
        own.size > 0 && own.size >= match.size) {
      match = own;
      ++words_of_language_;
    }
  }
  if (match.size > 0) {
    rest.remove_prefix(match.size);
    return {.kind = match.kind, .value = match.value};
  }
  if (number) {
    rest = after_number;
    return *number;
  }
  const absl::string_view word = TakePiece(rest);
  const bool ends_time = !spaced && (KindFromEnd(1) == kNumber || KindFromEnd(1) == kClock);
  if (ends_time && (word == "a" || word == "p")) return {.kind = word == "a" ? kAm : kPm};
  other_words_.push_back(word);
  return {.kind = kOtherWord};
}

void Tokens::Append(const Token& token) {
  switch (token.kind) {
    case kFiller:
    case kFrom:
      return;
    case kLineBreak:
      if (KindFromEnd(1) == kLineBreak) return;
      break;
    case kMightDiffer:
    case kHolidayHours:
      // The note belongs to the hours before it, whatever stands between them.
      while (KindFromEnd(1) == kComma || KindFromEnd(1) == kSemicolon ||
             KindFromEnd(1) == kLineBreak) {
        tokens_.pop_back();
      }
      break;
    case kAm:
    case kPm:
      has_halves_ = true;
      break;
    case kNumber:
    case kClock:
      has_late_hours_ |= token.value > 12 && token.value <= 24;
      break;
    default:
      break;
  }
  tokens_.push_back(token);
}

Kind Tokens::KindFromEnd(size_t back) const {
  return back <= tokens_.size() ? tokens_[tokens_.size() - back].kind : kEnd;
}

absl::string_view Tokens::WrittenSince(size_t first) const {
  const size_t begin = tokens_[first].begin;
  const size_t last = std::clamp(position_, first + 1, tokens_.size()) - 1;
  return written_.substr(begin, tokens_[last].end - begin);
}

absl::Status Tokens::Refuse(absl::string_view cause) const {
  constexpr size_t kShownOfPlace = 24;
  const std::string place = position_ == 0 ? ""
                            : Is(kEnd)
                                ? " at their end"
                                : " at " + Quoted(written_.substr(Peek().begin), kShownOfPlace);
  return absl::InvalidArgumentError(
      absl::StrCat("hours ", Quoted(written_), " cannot be read", place, ": ", cause));
}

}  // namespace maitre::hours_text
