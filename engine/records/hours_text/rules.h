// The grammar of written hours: rules, each of which says something of some days.
#pragma once

#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "engine/records/hours_text/seasons.h"
#include "engine/records/hours_text/shifts.h"
#include "engine/records/hours_text/tokens.h"

namespace maitre::hours_text {

// Where a text comes from, which decides what it may leave unsaid.
enum class Source {
  kWeek,    // A whole week in a file.
  kEntry,   // One of several entries in a file. It must name its days.
  kPerson,  // Each day that it names needs hours or a state.
};

struct Rule {
  // What stands between it and the rule before.
  enum class Joint { kSemicolon, kComma, kFallback };

  enum class State {
    kOpen,
    kClosed,  // At its times, if it has any.
    kUnknown,
    kSilent,  // A comment by itself, or a day whose value is missing.
  };

  absl::string_view written;
  int entry = 0;  // Which of several texts it is from.
  Joint joint = Joint::kSemicolon;
  State state = State::kOpen;
  Days days;                     // Those of an ordinary week, so none for "PH" or "Su[1]".
  std::optional<Season> season;  // Unset if it holds all year.
  Times times;

  bool names_days = false;     // Or holidays. Otherwise `days` has all seven.
  bool is_list_item = false;   // One day as a list has it, "Monday", and not OpenStreetMap's "Mo".
  bool is_prose = false;       // It has "daily", "pm" or the like, which OpenStreetMap lacks.
  bool always_adds = false;    // "Dinner 17:00-22:00" does not take the place of lunch.
  bool may_be_remark = false;  // It has a comment, and no word for its state.
  bool says_more = false;      // An ordinary week cannot hold all of it.
};

using Rules = absl::InlinedVector<Rule, Week::kDays>;

// Adds the rules of one text.
absl::Status ReadRules(Tokens& tokens, Source source, int entry, Rules& rules);

}  // namespace maitre::hours_text
