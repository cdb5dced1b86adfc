#include "engine/hours/statements/statement.h"
#include "engine/hours/statements/vocabulary.h"

namespace maitre::statements {
namespace {

using enum Role;
using day_form::kHabit;
using day_form::kShort;

constexpr Phrases kPhrases[] = {
    {kIdiom, 0,
     "close|closer|closest to|enough|friend|friends|call|second|attention|together, "
     "open mic|bar|kitchen|air|table|tables|seat|seats|seating|face|faced|flame|mind|house, "
     "wide open, find|found|finding open, grand|soft opening, opening day|night|week|weekend, "
     "up close, closed off, shut up, shut - up, go|going|goes out of business, to|being shut down, "
     "my|our|your day|days off,  "
     "ruby tuesday|tuesdays, tgi friday|fridays, sunday gravy|roast, the only, not only|just, "
     "no wonder|joke|matter|doubt, dont forget, do not forget, at one point|time|of, "
     "two|three|four|five|six|few|couple|several|many|of hours, close in price|proximity|size, "
     "breakfast|brunch|lunch|dinner hours, the rest, rest of, morning noon, "
     "a|the|one|first|next|last|pit|quick|bus|must stop, to|from|at|after|before|my|for work, "
     "after|off|peak|rush|wee hours, right now, eyes|mouth open|closed|shut, come on"},

    {kOpen, form::kAmbiguous, "open"},
    {kOpen, 0,
     "opens, open|opens up, open|opens its|their|the doors, open|opens for business, "
     "unlock|unlocks, unlock|unlocks the|their|its door|doors, up and running, "
     "stay|stays|staying|remain|remains open, keep|keeps the lights on, "
     "keep|keeps the|their|its door|doors open"},
    {kOpen, form::kPast, "opened up, opened its|their|the doors, stayed|remained open, unlocked"},
    {kOpen, form::kPast | form::kAmbiguous, "opened"},
    {kOpen, form::kNoun | form::kAmbiguous, "opening"},
    {kOpen, form::kNoun, "opening|start time"},
    {kOpen, form::kWeak | form::kOfTimes,
     "start|starts|begin|begins, start|starts|begin|begins serving|service|seating|cooking, "
     "start|starts|begin|begins the|their|its day, get|gets going|started, fire|fires up, "
     "fire|fires up the grill|grills|oven|ovens, kick|kicks off, first seating, "
     "lights come|go on, let|lets you|people|anyone|customers in, get in, let in"},
    {kOpen, form::kAgain,
     "reopen|reopens|reopened|reopening, re - open|opens|opened|opening, back in business, "
     "open|opened again, opened back up, back open"},
    {kOpen, form::kFinal | form::kWeak, "in business|operation"},

    {kClose, form::kAmbiguous | form::kNear, "close"},
    {kClose, 0,
     "closes, shuts, close|closes|closing|shut|shuts up shop, close|closes|closing up, shuts up, "
     "close|closes|shut|shuts|lock|locks its|their|the door|doors, lock|locks|locking up"},
    {kClose, form::kPast | form::kAmbiguous, "closed, shut"},
    {kClose, form::kPast | form::kWeak,
     "locked, locked|closed up, lock|locks, lights are|were off|out, shutters stay|are|were down, "
     "lock|locks the front door|doors"},
    {kClose, form::kNoun | form::kAmbiguous, "closing, shutting, closure"},
    {kClose, form::kNoun | form::kOfTimes,
     "closing|close|quitting time|hour, lights out, cutoff, cut - off"},
    {kClose, 0, "close|closes|closing|shuts|shutting down, closed|shut the doors"},
    {kClose, form::kFinal,
     "closed|shut down, closed|shut its|their doors, went|gone out of business, "
     "shuttered, closed up shop, out of business, gone|went under|bust|bankrupt, "
     "ceased trading|operations|operating, no longer exists|exist, "
     "place|restaurant|location is gone"},
    {kClose, form::kWeak | form::kOfTimes,
     "wrap|wraps|wrapping|pack|packs|packing|finish|finishes up, wind|winds down, "
     "wrap|wraps things|it up, shut|shuts things|it|everything down, finish|finishes|ends|done, "
     "call|calls it a night|day, call|calls it quits, lights go off|out, flip|flips the sign, "
     "turn|turns off|out the lights, turn|turns the lights off|out, "
     "kick|kicks|throw|throws you|everyone|people|us out, stop|stops, "
     "stop|stops|quit|quits serving|service|seating"},
    {kClose, form::kOfTimes | form::kOfKitchen | form::kNoun, "last order|orders|call|seating"},
    {kClose, form::kOfDays | form::kWeak,
     "dark, go|goes dark, rest|rests, no service, dont|doesnt do, arent around, "
     "dropped|dropping|scrapped, theyre|are|is off"},
    {kClose, form::kOfDays | form::kNoun,
     "day|days off, off|rest|closing|closed|dark day|days, day of rest, "
     "take|takes a break|rest, take|takes off, you cant eat|dine|come|go here|there, "
     "youre out of luck, youll be out of luck, locked door|doors, excluded, excepted, no go, no - "
     "go"},
    {kClose, form::kOfDays | form::kLast, "off"},

    {kHours, form::kNoun,
     "hours, opening|business|operating|store|open hours, hours of operation, opening times, "
     "schedule"},
    {kHours, form::kWeak,
     "serve|serves|serving, operate|operates|operating, run|runs|running, goes, "
     "trade|trades|trading, work|works, do|does business, keep|keeps going, welcome|welcomes, "
     "welcome|welcomes guests|diners|people, "
     "you can come|eat|dine|go|visit|order, you can still come|eat|dine|order, you can get "
     "in|food, "
     "you can stop|drop|pop|swing by|in, you can grab|get a bite|meal|table, take|takes orders"},
    {kVisit, 0,
     "came|come|comes|coming, went|go|going, stopped|stop|dropped|drop|popped|swung in|by|into, "
     "arrived|arrive|arriving, ate|eat|eating|eaten, dined|dine, visit|visited|visiting, "
     "got|get there|here, rolled|walked|wandered|stumbled in|into|over|up, showed|turned|pulled "
     "up, "
     "tried|try, drove, stayed, were|was|been here|there, had, seated, reservation|reservations, "
     "booked, stopped|here|spot|place for"},

    {kDays, 1, "monday, mon"},
    {kDays, 2, "tuesday, tue, tues"},
    {kDays, 4, "wednesday, weds"},
    {kDays, 8, "thursday, thu, thur, thurs"},
    {kDays, 16, "friday, fri"},
    {kDays, 32, "saturday"},
    {kDays, 64, "sunday"},
    {kDays, 1 | kHabit, "mondays, every|each monday"},
    {kDays, 2 | kHabit, "tuesdays, every|each tuesday"},
    {kDays, 4 | kHabit, "wednesdays, every|each wednesday"},
    {kDays, 8 | kHabit, "thursdays, every|each thursday"},
    {kDays, 16 | kHabit, "fridays, every|each friday"},
    {kDays, 32 | kHabit, "saturdays, every|each saturday"},
    {kDays, 64 | kHabit, "sundays, every|each sunday, the lords day"},
    {kDays, 1 | kShort, "m, mo"},
    {kDays, 2 | kShort, "t, tu"},
    {kDays, 4 | kShort, "w, wed"},
    {kDays, 8 | kShort, "th"},
    {kDays, 16 | kShort, "f, fr"},
    {kDays, 32 | kShort, "sat, sa"},
    {kDays, 64 | kShort, "sun, su"},
    {kDays, kWeekend, "weekend, week end"},
    {kDays, kWeekend | kHabit, "weekends, week ends, on|at the weekend, every weekend"},
    {kDays, kWeekdays, "weekday, weeknight"},
    {kDays, kWeekdays | kHabit,
     "weekdays, weeknights, week days|nights, during the week|workweek, during the work week, "
     "every weekday"},
    {kDays, kEveryDay | kHabit,
     "daily, nightly, everyday, any day, every|each day|night|evening, every single day|night, all "
     "week, "
     "every|any day|night of the week, seven|7 days|nights, seven|7 days|nights a|per week, "
     "seven|7 days of the week, all seven|7, all seven|7 days, 365 days, all week long"},
    {kSameDay, 0, "that|those day|days, then"},

    {kPeriod, kBreakfast, "breakfast"},
    {kPeriod, kBrunch, "brunch"},
    {kPeriod, kLunch, "lunch, lunchtime, lunch time"},
    {kPeriod, kDinner, "dinner, supper, dinnertime, dinner time"},
    {kPeriod, kMorning, "morning, mornings, in the morning|mornings|am"},
    {kPeriod, kAfternoon, "afternoon, afternoons, in the afternoon|afternoons"},
    {kPeriod, kEvening, "evening, evenings, in|for the evening|evenings"},
    {kPeriod, kNight, "night, nights, at night, for the night"},
    {kPeriod, kLateNight, "late night|nights, late - night, late at night, all night"},
    {kPeriod, kLate, "late, later, longer, latest"},
    {kPeriod, kEarly, "early, earlier, earliest"},
    {kAllHours, 0,
     "24 hours|hour|hrs|hr|h|7, 24 / 7, 24 - 7|hours|hour|hr, 24 x 7, 24 hours a day, "
     "twenty four hours|seven, twenty - four hours|seven, around|round the clock, "
     "all day and night, all day and all night"},

    {kNumber, 1, "one"},
    {kNumber, 2, "two"},
    {kNumber, 3, "three"},
    {kNumber, 4, "four"},
    {kNumber, 5, "five"},
    {kNumber, 6, "six"},
    {kNumber, 7, "seven"},
    {kNumber, 8, "eight"},
    {kNumber, 9, "nine"},
    {kNumber, 10, "ten"},
    {kNumber, 11, "eleven"},
    {kNumber, 12, "twelve"},
    {kNamedTime, 12 * 60, "noon, midday, 12 noon"},
    {kNamedTime, 0, "midnight, midnite, 12 midnight"},
    {kBeforeHour, 30, "half past, half - past"},
    {kBeforeHour, 15, "quarter past|after, a quarter past|after"},
    {kBeforeHour, -15, "quarter to|of|till, a quarter to|of|till"},
    {kAfterHour, 15, "fifteen, - fifteen"},
    {kAfterHour, 30, "thirty, - thirty"},
    {kAfterHour, 45, "forty five, forty - five"},
    {kHalfOfDay, 0, "am, a . m, a . m ."},
    {kHalfOfDay, 1, "pm, p, p . m, p . m ."},
    {kOClock, 0, "oclock, o clock, ish, - ish, sharp, on the dot"},
    {kUnit, 0,
     "minute|minutes|min|mins|hour|hrs|hr|day|days|week|weeks|month|months|year|years|yrs, "
     "star|stars|dollars|bucks|people|guests|tables|seats|times|miles|blocks|locations|percent, "
     "st|nd|rd|oz|inch|pieces|items|of"},

    {kAt, 0, "at, by, @"},
    {kAbout, 0, "about, around, like, roughly, approximately, approx, almost, at least, ~"},
    {kFrom, 0, "from, starting, starting|beginning at|from, as early as"},
    {kUntil, 0, "until, till, til, untill, up until|till|to, as late as, all the way to"},
    {kTo, 0, "to, through, thru"},
    {kAfter, 0, "after, past, later than, beyond"},
    {kBefore, 0, "before, earlier than, prior to"},
    {kBetween, 0, "between"},
    {kExcept, 0,
     "except, except for, apart|aside from, other than, save, save for, excluding, besides, "
     "with the exception of, barring"},

    {kBe, 0, "is, are, be, being, been, do, does, stay|stays|remain|remains|staying"},
    {kBe, 1, "was, were, did, find|found|finding"},
    {kHave, 0, "has, have, having, take, takes, taking"},
    {kNot, 0,
     "not, no, isnt, arent, aint, dont, doesnt, wont, cant, cannot, hasnt, havent, nor, "
     "neither"},
    {kNot, not_form::kPast, "wasnt, werent, didnt, wouldnt, couldnt"},
    {kNot, not_form::kNever, "never"},
    {kNot, not_form::kFar, "dont|not think, dont believe"},
    {kAnyMore, 0, "anymore, any more|longer"},
    {kNoLonger, 0, "no longer|more, stopped|quit being, stopped, quit, gave up"},
    {kOnly, 0, "only, exclusively, strictly"},
    {kNow, 0,
     "now, nowadays, these days, currently, recently, lately, new, started, began, changed, moved, "
     "extended, update, as of, from now on"},
    {kStill, 0, "still, already"},
    {kFormerly, 0,
     "used|use to, formerly, previously, originally, at first, in the past, back then|when, "
     "years ago, was|were once, old hours"},
    {kWish, 0, "wish, wished, wishing, if only, would love|like|prefer, id love|like|prefer"},
    {kShould, 0, "should, need|needs|ought to, please"},
    {kIf, 0, "if"},
    {kUnsure, 0,
     "hope|hoping|hoped|hopefully, wonder|wondering|wondered, whether, unless, maybe, perhaps, "
     "might, may be, not sure, no idea, dont know if, ask|asked|see|check if, assumed|assuming, "
     "thought, expected, plan|plans|planning to|on, considering, thinking of|about, rumor|rumour, "
     "looking|searching for, in case, what time, cant remember"},
    {kWill, 0, "will, would, could, ill, id, gonna, going|about to be, soon"},
    {kWill, 1, "theyll, theyd, itll"},
    {kHedge, 0,
     "think, believe, guess, heard, supposedly, supposed to, probably, seems|seem|seemed, "
     "sometimes, often, claim|claims"},
    {kWhy, 0, "why, how come, who, what"},
    {kOnce, 0,
     "today, tonight, yesterday, tomorrow, last, next, this past|week|month|coming, "
     "january|february|march|april|june|july|august|september|october|november|december, "
     "every other"},
    {kOccasion, 0,
     "holiday|holidays, christmas|xmas|thanksgiving|easter|halloween|passover|ramadan, "
     "new year|years, labor|memorial|independence|mothers|fathers|valentines day, "
     "4 th of july, fourth of july, super bowl, private party|event|events|function|parties, "
     "wedding, renovation|renovations|remodeling|remodel|repairs|maintenance|vacation, "
     "temporarily, storm|blizzard|outage|emergency, for the season|winter|summer, "
     "in|during the summer|winter, in|during summer|winter, special event|events"},
    {kForGood, 0, "for good, permanently, forever"},

    {kPronoun, 0, "they, it, he, she, them, theyve, their"},
    {kPronoun, 1, "theyre, its, hes, shes, thats"},
    {kThisPlace, 0,
     "place, restaurant, cafe, diner, shop, store, joint, spot, bakery, deli, pub, eatery, bistro, "
     "pizzeria, taqueria, steakhouse, establishment, location, branch, business, truck, gem, "
     "door|doors, owner|owners, family, staff, chef, guys|folks|crew|team, sign, website, "
     "few|only places|restaurants|spots, downside|drawback|complaint|catch|problem|gripe|con|cons, "
     "fact|news|shame|bummer|issue|negative|caveat|trouble"},
    {kPart, 0,
     "kitchen, bar, grill, buffet, dining room, drive thru|through, drive - thru|through"},
    {kOtherThing, 0,
     "happy hour|hours, hh, patio, terrace, rooftop, pool, delivery, deliver|delivers, special, "
     "specials, deal|deals, menu, parking, garage, lot, street, road, music, band, karaoke, "
     "high tea, tea service, trivia, leftover|leftovers, flight, places, restaurants, shops, "
     "spots, stores, businesses, "
     "everything, everywhere, nothing, anything, something, others, everyone else, "
     "a place|restaurant that|to"},
    {kOtherPlace, 0,
     "next door, across the street|road|way, down the street|road|block, somewhere else, "
     "the old|previous|former place|restaurant|location|spot|tenant|business, "
     "first choice, neighbor|neighbour|neighbors|neighbours|competitor|competition"},
    {kAnother, 0, "another, other, sister, nearby, neighboring, neighbouring, usual, regular"},
    {kUnlike, 0, "unlike, than, compared, instead"},
    {kSpeaker, 0, "i, im, ive, youll, me, us"},
    {kSpeaker, 1, "we, weve, you, youre"},
    {kThe, 0, "the, a, an, my, our, your, his, her, most, many, some, any"},
    {kThis, 0, "this, these"},

    {kAnd, 0, "and, &, +, /, plus, as well as"},
    {kOr, 0, "or"},
    {kBut, 0, "but, however, although, whereas"},
    {kWhich, 0, "which"},
    {kBreak, 0,
     "so, find|found|finding that|out, because, cause, since, as, while, where, only to, "
     "say|says|said|saying, reads, states|stated, mentioned, explained, announced"},
    {kWhen, 0, "when, which is when, thats when, at which point"},
    {kFiller, 0,
     "on, in, for, during, that, all, all day, always, even, also, too, just, very, pretty, quite, "
     "super, right, both, every, each, single, though, yet, again, way, "
     "to the public, for the day, the whole|entire day, food, customers,  "
     "here, six|6|five|5 days a week, thanks, bother, note, fyi, beware, tight, bright, most "
     "days|nights, at all, ever, there, :"},
};

}  // namespace

Language English() {
  return {.phrases = kPhrases, .enough = "closed shut 24hour clock", .adverb_ending = "ly"};
}

}  // namespace maitre::statements
