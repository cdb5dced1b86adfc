#include "engine/hours/statements/reader.h"
#include "tests/fuzz/fuzz.h"

namespace maitre {

void Fuzz(absl::string_view input) {
  for (const Statement& statement : ReadStatements(input, {.name = "Rosa's", .visits = true})) {
    Require(statement.days <= kEveryDay, "days are days of the week");
    Require(0 <= statement.minute && statement.minute < 2 * kMinutesPerDay,
            "a time is on its day or the next");
    if (statement.kind == Statement::kClosed || statement.kind == Statement::kOpen)
      Require(statement.days != 0, "a statement about days names some");
    if (statement.kind == Statement::kOpenDuring || statement.kind == Statement::kClosedDuring)
      Require(statement.minute < statement.end, "a part of the day has a length");
  }
}

}  // namespace maitre
