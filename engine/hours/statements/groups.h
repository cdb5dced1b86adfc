// The third step of reading a sentence: terms that belong together become one.
#pragma once

#include <initializer_list>

#include "engine/hours/statements/terms.h"

namespace maitre::statements {

// Makes one kTime of "from half past 11 to 9pm", one kDays of "Monday to Thursday and Sunday", and
// one kPeriod, with a bit for each Period, of "lunch and dinner". Words that their neighbours show
// to have another sense, as in "Midnight Porter" or "an open booth", become kWord.
void GroupTerms(Sentence& sentence);

inline bool IsAny(Role role, std::initializer_list<Role> roles) {
  for (const Role each : roles) {
    if (role == each) return true;
  }
  return false;
}

inline bool EndsClause(Role role) { return role >= Role::kAnd; }
inline bool IsVerb(Role role) { return Role::kOpen <= role && role <= Role::kVisit; }
inline bool IsSubject(Role role) {
  return (Role::kPronoun <= role && role <= Role::kOtherPlace) || role == Role::kSpeaker;
}
inline bool IsModifier(Role role) { return Role::kBe <= role && role <= Role::kForGood; }

}  // namespace maitre::statements
