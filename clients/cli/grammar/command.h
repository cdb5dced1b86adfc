// Declares commands and their options. CLI11 stays behind this header, as it is slow to compile.
//
//   auto& options = root.Keep<ExportOptions>();
//   const Command command = root.Add("export", "Print a dataset", options, Export);
//   command.Require("DATASET", options.dataset, "Its name");
//   command.Value("--revision", "N", options.revision, "By default the newest");
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clients/cli/arguments.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace maitre::cli {

// An option or a positional argument. Each call adds a rule.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option Required() const;
  Option Positive() const;
  Option Excludes(Option other) const;
  Option Needs(const char* other) const;
  // For a list: each use of the option takes one word.
  Option Repeated() const;
  // For a list: commas also divide its values, of which there must be `count` unless that is zero.
  Option WithCommas(int count = 0) const;

 private:
  CLI::Option* option_;
};

// A command being declared. A `name` without dashes is positional; `type` is how help shows the
// value, and "FILE" lets it be other than UTF-8. arguments.cc lists the types that T may be.
class Command {
 public:
  using Kept = std::vector<std::shared_ptr<void>>;

  // Parsing sets `invocation.command`. All three must outlive the parsing.
  Command(CLI::App& app, Invocation& invocation, Kept& kept)
      : app_(&app), invocation_(&invocation), kept_(&kept) {}

  // A new value for parsing to fill in.
  template <typename Options>
  Options& Keep() const {
    return *static_cast<Options*>(kept_->emplace_back(std::make_shared<Options>()).get());
  }

  // Adds a command below this one, which calls run(client, console, options).
  template <typename Options, typename Run>
  Command Add(const char* name, const char* help, const Options& options, Run run) const {
    return Add(name, help, [&options, run]() -> Action {
      return [options, run](const Client& client, const Console& console) {
        run(client, console, options);
      };
    });
  }

  // Adds a command that prints what a call with no arguments gives.
  template <typename Result>
  Command AddList(const char* name, const char* help, Result (Client::*list)() const) const {
    return Add(name, help, [list]() -> Action {
      return
          [list](const Client& client, const Console& console) { console.Show((client.*list)()); };
    });
  }

  template <typename T>
  Option Value(const char* name, const char* type, T& value, const std::string& help) const;

  template <typename T>
  Option Require(const char* name, T& value, const char* help) const {
    return Value(name, "", value, help).Required();
  }

  // Gives the value to `take`, which may call Refuse.
  template <typename T>
  Option Take(const char* name, const char* type, const std::function<void(const T&)>& take,
              const char* help) const;

  // One of a few words.
  Option Choice(const char* name, const std::vector<std::string>& words,
                const std::function<void(const std::string&)>& take, const char* help) const;

  Option Flag(const char* name, bool& value, const char* help) const;
  Option Flag(const char* name, const std::function<void()>& take, const char* help) const;

  // The positional TASK.
  void Task(v1::Task& task) const;

 private:
  using Action = decltype(Invocation::command);

  Command Add(const char* name, const char* help, const std::function<Action()>& bind) const;

  CLI::App* app_;
  Invocation* invocation_;
  Kept* kept_;
};

// Ends the parsing because of an option's value.
[[noreturn]] void Refuse(const char* option, const char* reason);

// The groups of commands, which ParseArguments adds.
void AddImportCommands(const Command& root);
void AddLearningCommands(const Command& root);
void AddHoursCommands(const Command& root);
void AddTasteCommands(const Command& root);
void AddDatasetCommands(const Command& root);
void AddModelCommands(const Command& root);
void AddResultCommands(const Command& root);
void AddPingCommand(const Command& root);

// --show and --details, which choose the figures of an evaluation to print.
void AddDetails(const Command& command, std::vector<std::string>& shown);

}  // namespace maitre::cli
