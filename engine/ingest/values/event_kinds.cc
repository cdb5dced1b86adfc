#include "engine/ingest/values/event_kinds.h"

#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/quoted.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/formats/node.h"

namespace maitre {
namespace {

using Kind = v1::Event::Kind;

constexpr size_t kLongestUsualWord = 100;  // In bytes.

// The words are in the form that FoldWord gives. Ambiguous ones, such as "impression", are left for
// the user to map with --event-name.
constexpr std::pair<Kind, absl::string_view> kWords[] = {
    {v1::Event::VIEW,
     "view views viewed read pageview pageviewed pagevisit screenview screenviewed detailview "
     "viewcontent"},
    {v1::Event::CLICK, "click clicks clicked tap tapped select selected selectcontent"},
    {v1::Event::SAVE,
     "save saves saved favorite favorited favourite favourited bookmark bookmarked like liked star "
     "starred wishlist addtowishlist addedtowishlist addtofavorites addtofavourites"},
    {v1::Event::ORDER,
     "order orders ordered ordercompleted orderplaced ordercreated purchase purchased buy bought "
     "transaction"},
    {v1::Event::BOOKING,
     "booking bookings book booked bookingcompleted bookingconfirmed bookingcreated reservation "
     "reserve reserved reservationcompleted reservationconfirmed reservationcreated "
     "reservationmade"},
    {v1::Event::VISIT, "visit visits visited checkin checkedin dined seated"},
    {v1::Event::DISMISSAL,
     "dismissal dismissals dismiss dismissed hide hidden dislike disliked notinterested"},
};

// These may stand before or after the word, as in "Product Viewed" and "view_item".
constexpr absl::string_view kObjects[] = {"restaurant", "business", "venue",   "place",
                                          "table",      "item",     "product", "listing"};

std::string FoldWord(absl::string_view word) {
  return FoldName(absl::StrReplaceAll(word, {{"\u00A0", " "}}));  // A no-break space.
}

std::optional<Kind> KindNamed(absl::string_view folded) {
  for (const auto& [kind, words] : kWords) {
    if (absl::c_linear_search(absl::StrSplit(words, ' '), folded)) return kind;
  }
  return std::nullopt;
}

std::optional<Kind> UsualKindOf(absl::string_view folded) {
  if (const std::optional<Kind> kind = KindNamed(folded)) return kind;
  for (const absl::string_view object : kObjects) {
    if (!absl::ConsumePrefix(&folded, object) && !absl::ConsumeSuffix(&folded, object)) continue;
    // "Restaurant Visited" may well be a visit to its page.
    return folded.substr(0, 5) == "visit" ? std::nullopt : KindNamed(folded);
  }
  return std::nullopt;
}

}  // namespace

std::string KnownEventKinds() { return "view, click, save, order, booking, visit or dismissal"; }

EventKinds::EventKinds(const v1::ImportDatasetRequest::Start& options)
    : of_no_word_(options.event_kind()) {
  for (const auto& [word, kind] : options.event_names()) chosen_[FoldWord(word)] = kind;
}

absl::StatusOr<Kind> EventKinds::Find(absl::string_view word) {
  constexpr size_t kMostRemembered = 1000;
  if (const auto found = seen_.find(word); found != seen_.end()) return found->second;
  ASSIGN_OR_RETURN(const Kind kind, LookUp(word));
  if (seen_.size() < kMostRemembered && word.size() <= kLongestUsualWord) seen_.emplace(word, kind);
  return kind;
}

absl::StatusOr<Kind> EventKinds::LookUp(absl::string_view word) const {
  if (word.empty()) {
    if (of_no_word_ != v1::Event::KIND_UNSPECIFIED) return of_no_word_;
    return BadInput("the event has no kind; name its column with --column kind=NAME, or give ",
                    "--event-kind with one of ", KnownEventKinds());
  }
  const std::string folded = FoldWord(word);
  if (const auto found = chosen_.find(folded); found != chosen_.end()) return found->second;
  if (const std::optional<Kind> kind = UsualKindOf(folded)) return *kind;
  if (const auto found = chosen_.find("*"); found != chosen_.end()) return found->second;
  const std::string quoted = Quoted(word, kLongestUsualWord);  // Whole, to be copied.
  return BadInput(quoted, " is not a known kind of event; give --event-name ", quoted,
                  "=KIND, where KIND is ", KnownEventKinds(), ", or is ignore to leave such ",
                  "events out (\"*\" stands for every unknown word)");
}

}  // namespace maitre
