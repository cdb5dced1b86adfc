// maitre-sample: writes synthetic reviews for trying Maitre out and for benchmarks.
#include <CLI/CLI.hpp>
#include <iostream>
#include <string>

#include "engine/sample/yelp_files.h"

int main(int argc, char** argv) {
  maitre::SampleOptions options = {.events_per_review = 1};
  std::string folder;
  CLI::App app("Writes synthetic restaurants, reviews and events as JSON Lines.", "maitre-sample");
  app.footer(
      "A size that is left out keeps its proportion to the first one given. By default there\n"
      "are 600 restaurants, 9,000 users and 25,000 reviews.");
  const CLI::Range size(1, 1'000'000'000);
  app.add_option("OUT_DIR", folder, "Where to put business.json, review.json and event.json")
      ->required();
  app.add_option("--seed", options.seed, "The same seed and sizes give the same bytes");
  app.add_option("--restaurants", options.restaurants, "How many restaurants")->check(size);
  app.add_option("--users", options.users, "How many people may write reviews")->check(size);
  app.add_option("--reviews", options.reviews, "How many reviews")->check(size);
  app.add_option("--events-per-review", options.events_per_review, "By default 1; 0 for no events")
      ->check(CLI::Range(0, 1000));
  CLI11_PARSE(app, argc, argv);

  if (const absl::Status status = maitre::WriteSampleFiles(options, folder); !status.ok()) {
    std::cerr << "maitre-sample: " << status.message() << "\n";
    return 1;
  }
  std::cout << "Wrote a synthetic sample to " << folder << ". Everything in it is made up.\n";
}
