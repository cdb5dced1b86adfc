#include "engine/hours/statements/clauses.h"

#include <algorithm>

#include "absl/strings/strip.h"
#include "engine/hours/statements/groups.h"

namespace maitre::statements {
namespace {

using enum Role;
using Terms = absl::Span<const Term>;

// The most unknown words between a verb and a day or time that belongs to it. More may stand after
// a day that comes first, as in "Monday is the one day of the week when they are closed".
constexpr int kMaxGap = 2;
constexpr int kMaxGapAfterDays = 4;
// The most unknown words in a subject.
constexpr int kMaxSubjectWords = 3;

bool Has(Terms terms, Role role) { return std::ranges::count(terms, role, &Term::role) > 0; }

bool IsWeak(const Term& verb) { return verb.role == kHours || verb.has(form::kWeak); }

// Cuts a sentence at its conjunctions, and wherever a second verb, day or time shows that one is
// missing, as in "open Mo-Fr 9-5 Sa 10-4 closed Sunday".
std::vector<Clause> Cut(Terms terms) {
  std::vector<Clause> clauses;
  size_t start = 0;
  Role opener = kBreak;
  const auto finish = [&](size_t end) {
    if (end > start)
      clauses.push_back({.terms = terms.subspan(start, end - start), .opener = opener});
  };
  const Term* verb = nullptr;
  bool days = false;
  bool time = false;
  for (size_t at = 0; at < terms.size(); ++at) {
    const Term& term = terms[at];
    const bool is_days = term.role == kDays && term.lead != kExcept;
    if (EndsClause(term.role)) {
      finish(at);
      if (at > start || term.role != kComma) opener = term.role;
      start = at + 1;
      verb = nullptr;
      days = time = false;
      continue;
    }
    const bool second_verb = IsVerb(term.role) && verb != nullptr &&
                             (verb + 1 != &term || verb->role == kVisit || term.role == kVisit);
    const bool after_list = term.role == kClose && verb == nullptr && days && time &&
                            at + 1 < terms.size() && terms[at + 1].role == kDays;
    if (second_verb || after_list || (is_days && days) || (term.role == kTime && time)) {
      size_t cut = at;
      while (cut > start + 1 &&
             (IsModifier(terms[cut - 1].role) || IsSubject(terms[cut - 1].role) ||
              IsAny(terms[cut - 1].role, {kFiller, kThe, kThis, kBefore, kAfter}) ||
              (second_verb && terms[cut - 1].role == kWord && cut + 1 < at &&
               terms[cut].role == kBe))) {
        --cut;
      }
      finish(cut);
      start = cut;
      opener = kComma;
      verb = nullptr;
      days = time = false;
    }
    if (IsVerb(term.role)) verb = &term;
    days = days || is_days;
    time = time || term.role == kTime;
  }
  finish(terms.size());
  return clauses;
}

// Fills in one clause from its own terms.
class ClauseReader {
 public:
  ClauseReader(const Sentence& sentence, absl::string_view name, Clause& clause)
      : sentence_(sentence),
        free_order_(sentence.language->free_order),
        name_(name),
        clause_(clause),
        terms_(clause.terms),
        verb_(terms_.size()) {}

  void Read() {
    for (size_t at = 0; at < terms_.size(); ++at) {
      clause_.unknown_words += terms_[at].role == kWord;
      if (IsVerb(terms_[at].role) && (!has_verb() || IsWeak(terms_[verb_]))) verb_ = at;
    }
    if (has_verb()) {
      clause_.verb = terms_[verb_].role;
      clause_.form = terms_[verb_].value;
    }
    ReadSubject();
    for (size_t at = 0; at < terms_.size(); ++at) {
      ReadModifier(at);
      ReadWhen(at);
    }
    // A day or a time that is out of the verb's reach shows that the verb has another sense.
    if (out_of_reach_ && !clause_.says_when()) clause_.mood.unknown = true;
    ReadQuestion();
    clause_.goes_elsewhere = GoesElsewhere();
  }

 private:
  bool has_verb() const { return verb_ < terms_.size(); }

  // The terms between one and the verb. There are none in a clause with no verb.
  Terms Between(size_t at) const {
    if (!has_verb() || at == verb_) return {};
    return terms_.subspan(std::min(at, verb_) + 1, std::max(at, verb_) - std::min(at, verb_) - 1);
  }

  int Gap(size_t at) const { return std::ranges::count(Between(at), kWord, &Term::role); }

  void ReadWhen(size_t at) {
    const Term& term = terms_[at];
    if (!IsAny(term.role, {kDays, kTime, kPeriod, kAllHours})) return;
    if (clause_.says_hours() && Gap(at) > MaxGap(at)) {
      out_of_reach_ = true;
      return;
    }
    if (term.role == kTime) {
      clause_.time = &term;
      clause_.lead = term.lead;
    } else if (term.role == kPeriod) {
      clause_.periods |= term.value;
    } else if (term.role == kAllHours) {
      clause_.all_hours = true;
    } else if (term.lead == kExcept) {
      clause_.excepted |= term.value & kEveryDay;
    } else {
      clause_.days = term.value & kEveryDay;
      clause_.habit = term.has(day_form::kHabit);
      clause_.span = term.is_span;
      clause_.days_first = at < verb_;
      // "Closed until Tuesday" and "closed this Monday" are about one week.
      if (term.lead != kWord && clause_.says_hours()) clause_.mood.unknown = true;
    }
  }

  int MaxGap(size_t at) const {
    const Role role = terms_[at].role;
    if (clause_.has_form(form::kWeak)) return role == kAllHours ? kMaxGap : 0;
    if (role == kDays && at < verb_) return terms_[at + 1].role == kBe ? kMaxGapAfterDays : kMaxGap;
    if (role == kTime && at < verb_) return 0;
    // In "they close much sooner on Sundays", the unknown words say when.
    if (role == kDays && clause_.verb == kClose && !Has(terms_, kTime))
      return clause_.has_form(form::kPast);
    return kMaxGap;
  }

  // Whether a negation or "should" governs the verb, and not another as in "I didn't know that they
  // were closed".
  bool Governs(size_t at) const {
    if (!has_verb()) return true;
    if (at > verb_) return free_order_ && Gap(at) == 0;
    Terms between = Between(at);
    // "Why aren't they open?" and "you won't find them open".
    if (!between.empty() && between.front().role == kBe) between.remove_prefix(1);
    if (!between.empty() && IsSubject(between.front().role) && terms_[at].word->text != "no")
      between.remove_prefix(1);
    return Gap(at) == 0 && std::ranges::none_of(between, IsSubject, &Term::role);
  }

  // Whether a word such as "wish" or "if" is about the verb, and not about what the writer does.
  bool Frames(size_t at) const { return at < verb_ && !Has(Between(at), kSpeaker); }

  void ReadModifier(size_t at) {
    const Term& term = terms_[at];
    Mood& mood = clause_.mood;
    switch (term.role) {
      case kPronoun:
        mood.state = mood.state || (term.value == 1 && Governs(at));
        break;
      case kBe:
      case kHave:
        if (at > verb_ && !free_order_) break;
        mood.state = mood.state || Gap(at) == 0;
        mood.past = term.value == 1;
        break;
      case kNot:
        if (!Governs(at) && !(term.has(not_form::kFar) && at < verb_)) break;
        mood.negated = mood.state = true;
        mood.never = term.has(not_form::kNever);
        mood.past = mood.past || term.has(not_form::kPast);
        break;
      case kNoLonger:
        if (Governs(at)) mood.negated = mood.change = true;
        break;
      case kAnyMore:
        if (Has(terms_, kHalfNot) && !Has(terms_, kNot)) mood.negated = true;
        mood.change = mood.change || mood.negated;
        break;
      case kOnlyAfterNot:
        clause_.only = clause_.only || (at > verb_ && Has(terms_, kHalfNot) && !Has(terms_, kNot) &&
                                        !Has(terms_, kAnyMore));
        break;
      case kOnly:
        clause_.only =
            clause_.only || (Gap(at) == 0 && (at > verb_ || !Has(Between(at), kThisPlace)) &&
                             !Has(Between(at), kPronoun));
        break;
      case kNow:
        mood.change = true;
        break;
      case kStill:
        mood.still = true;
        break;
      case kFormerly:
        mood.former = mood.former || at > verb_ || Frames(at);
        break;
      case kBefore:
        // The French "avant" is also "formerly".
        if (free_order_ && at == 0 && !Has(terms_, kFrom)) {
          mood.former = true;
          break;
        }
        [[fallthrough]];
      case kAfter:
      case kAt:
      case kUntil:
        clause_.relative_to_verb = clause_.relative_to_verb || (at < verb_ && Gap(at) == 0);
        break;
      case kWish:
        mood.wished = mood.wished || Frames(at);
        break;
      case kShould:
        mood.wished = mood.wished || Governs(at);
        break;
      case kIf:
        if (Frames(at)) (IsUnreal(at) ? mood.wished : mood.unknown) = true;
        break;
      case kUnsure:
        mood.unknown = mood.unknown || Frames(at);
        break;
      case kWill:
        mood.future = mood.future || Governs(at) || at > verb_;
        break;
      case kHedge:
        mood.hedged = true;
        break;
      case kOnce:
        // "It closed down last month" lasts, and "it was closed last Monday" does not.
        if (clause_.has_form(form::kFinal) && !mood.past) break;
        mood.unknown = mood.unknown || (at > verb_ && clause_.says_hours() && !HasHabit(terms_));
        break;
      case kForGood:
        mood.for_good = true;
        break;
      default:
        break;
    }
  }

  static bool HasHabit(Terms terms) {
    return std::ranges::any_of(
        terms, [](const Term& term) { return term.role == kDays && term.has(day_form::kHabit); });
  }

  // "If they were open" says that they are not, and "if they are open" says nothing.
  bool IsUnreal(size_t at) const {
    const auto is_past = [](const Term& term) {
      return (term.role == kBe && term.value == 1) || term.role == kWill ||
             (term.role == kNot && term.has(not_form::kPast));
    };
    if (std::ranges::any_of(terms_.subspan(at), is_past)) return true;
    return clause_.has_form(form::kPast) && !Has(Between(at), kBe) &&
           std::ranges::none_of(Between(at), [](const Term& term) {
             return term.role == kPronoun && term.value == 1;
           });
  }

  // "Why are they closed on Sundays?" and "Closed on Sundays?!" say that they are. "Are they closed
  // on Sundays?" does not.
  void ReadQuestion() {
    if (terms_.end() == sentence_.terms.data() + sentence_.terms.size() ||
        terms_.end()->role != kQuestionMark || !clause_.says_hours()) {
      return;
    }
    Mood& mood = clause_.mood;
    mood.hedged = true;
    const bool asks = IsAny(terms_.front().role, {kBe, kHave, kWill, kWord});
    const bool complains = clause_.verb == kClose || mood.negated || clause_.only;
    if (!Has(terms_, kWhy) && (asks || !complains || !clause_.says_when())) mood.unknown = true;
  }

  void ReadSubject() {
    clause_.subject = SubjectBefore();
    if (!clause_.says_hours() || verb_ + 1 == terms_.size()) return;
    // An object, or a subject that follows its verb: "they close the patio at 9".
    size_t at = verb_ + 1;
    const bool article = IsAny(terms_[at].role, {kThe, kPronoun}) && at + 1 < terms_.size();
    const Role role = terms_[at + article].role;
    if (role == kPart) clause_.subject = Subject::kPart;
    if (IsAny(role, {kOtherThing, kAnother}) || (article && role == kWord))
      clause_.subject = Subject::kOtherThing;
  }

  Subject SubjectBefore() const {
    const Term* const first = sentence_.terms.data();
    const Term* start = terms_.data();
    const Term* at = start + verb_;
    // The subject of "which is closed" is what comes before.
    if (clause_.opener == kWhich &&
        !std::ranges::any_of(terms_.first(verb_), IsSubject, &Term::role)) {
      for (at = start; at > first && EndsClause(at[-1].role);) --at;
      if (at > first && at[-1].role == kWord && at[-1].word->capitalised)
        return SubjectNamed(at - 1);
      return Subject::kUnsaid;
    }
    bool linked =
        clause_.says_hours() && !clause_.has_form(form::kPast | form::kNoun | form::kAmbiguous);
    while (at > start && !IsSubject(at[-1].role) && at[-1].role != kWord) {
      --at;
      if (at->role == kWill && at->value == 1) return Subject::kPronoun;
      linked = linked || IsAny(at->role, {kBe, kHave, kNot, kWill});
    }
    if (at > start && at[-1].role == kWord && clause_.says_hours()) {
      const Term* noun = at - 1;
      if (IsInName(*noun->word)) return Subject::kRestaurant;
      const Term* article = noun;
      while (article > start && article->role == kWord && noun - article < kMaxSubjectWords)
        --article;
      if (article->role == kThis) return Subject::kRestaurant;
      if (IsAny(article->role, {kThe, kAnother}) && (linked || clause_.verb == kClose))
        return Subject::kOtherThing;
      // The first word of a sentence has a capital in any case.
      if (noun->word->capitalised &&
          (noun > first ? !free_order_ || linked : linked && at < start + verb_))
        return SubjectNamed(noun);
    }
    while (at > start && !IsSubject(at[-1].role)) --at;
    if (at == start) return Subject::kUnsaid;
    const Term& subject = at[-1];
    if (subject.role == kThisPlace && subject.word->capitalised && !free_order_ && at - 1 > start &&
        at[-2].role == kWord && at[-2].word->capitalised) {
      return SubjectNamed(at - 2);
    }
    switch (subject.role) {
      case kPronoun:
        return Subject::kPronoun;
      case kThisPlace:
        return Subject::kRestaurant;
      case kPart:
        return Subject::kPart;
      case kOtherPlace:
        return Subject::kOtherPlace;
      case kSpeaker:
        return subject.value == 1 && clause_.says_hours() && !IsWeak(terms_[verb_]) &&
                       !clause_.has_form(form::kOfDays)
                   ? Subject::kUncertain
                   : Subject::kWriter;
      default:
        return Subject::kOtherThing;
    }
  }

  bool GoesElsewhere() const {
    if (free_order_ || name_.empty() || clause_.verb != kVisit) return false;
    for (size_t at = verb_ + 1; at + 1 < terms_.size(); ++at) {
      const Term& next = terms_[at + 1];
      if (IsAny(terms_[at].role, {kAt, kTo}) && next.role == kWord && next.word->capitalised)
        return !IsInName(*next.word);
    }
    return false;
  }

  // `last` is the last word of a name.
  Subject SubjectNamed(const Term* last) const {
    if (name_.empty()) return Subject::kUncertain;
    for (const Term* term = last; term->word->capitalised; --term) {
      if (IsInName(*term->word)) return Subject::kRestaurant;
      if (term == sentence_.terms.data()) break;
    }
    return Subject::kOtherPlace;
  }

  bool IsInName(const Word& word) const {
    if (!word.capitalised) return false;
    return std::ranges::any_of(SplitWords(name_), [&](const Word& part) {
      return part.text != "the" &&
             absl::StripSuffix(part.text, "s") == absl::StripSuffix(word.text, "s");
    });
  }

  const Sentence& sentence_;
  bool free_order_;
  absl::string_view name_;
  Clause& clause_;
  Terms terms_;
  size_t verb_;  // Its position, or the number of terms.
  bool out_of_reach_ = false;
};

}  // namespace

std::vector<Clause> FindClauses(const Sentence& sentence, absl::string_view name) {
  std::vector<Clause> clauses = Cut(sentence.terms);
  for (Clause& clause : clauses) ClauseReader(sentence, name, clause).Read();
  return clauses;
}

}  // namespace maitre::statements
