#include "clients/cli/taste_options.h"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <limits>
#include <string>

namespace maitre::cli {

void AddWordLists(CLI::App& command, LearnOptions& options) {
  command.add_option("--positive-words", options.positive_words_file, "For sentiment: one a line")
      ->type_name("FILE");
  command.add_option("--negative-words", options.negative_words_file, "Likewise")
      ->type_name("FILE");
}

void AddTasteProtocol(CLI::App& command, v1::Protocol& protocol) {
  using Taste = v1::TasteProtocol;
  const auto add_text = [&](const char* name, auto field, const char* type, const char* help) {
    const auto set = [&protocol, field](const std::string& text) {
      *(protocol.mutable_taste()->*field)() = text;
    };
    command.add_option_function<std::string>(name, set, help)->type_name(type);
  };
  const auto add_count = [&](const char* name, auto setter, const char* help) {
    const auto set = [&protocol, setter](int count) { (protocol.mutable_taste()->*setter)(count); };
    command.add_option_function<int>(name, set, help)
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  };
  add_text("--city", &Taste::mutable_city, "'CITY, STATE'", "Taste: use that city alone");
  add_text("--since", &Taste::mutable_since, "DATE", "Taste: use reviews from that day on");
  add_text("--before", &Taste::mutable_before, "DATE", "Taste: use reviews before that day");
  add_text("--test-since", &Taste::mutable_test_since, "DATE", "Taste: split by time, at that day");
  add_count("--min-user-reviews", &Taste::set_min_user_reviews,
            "Taste: whom to test; by default 20");
  add_count("--max-user-reviews", &Taste::set_max_user_reviews, "Taste: the same, from above");
  add_count("--heaviest-users", &Taste::set_heaviest_users, "Taste: test only the top reviewers");
  add_count("--min-restaurant-reviews", &Taste::set_min_restaurant_reviews,
            "Taste: which restaurants to test on");
  command.add_flag_callback(
      "--keep-predictions", [&protocol] { protocol.mutable_taste()->set_keep_predictions(true); },
      "Taste: store them for `evaluations export`");
}

}  // namespace maitre::cli
