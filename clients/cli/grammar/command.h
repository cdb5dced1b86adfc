// Declares commands and their options. CLI11 stays behind this header, as it is slow to compile.
//
//   auto& options = root.NewOptions<ExportOptions>();
//   const Command command = root.Add("export", "Print a dataset", options, Export);
//   command.Argument("DATASET", options.dataset, "The dataset to print");
//   command.Value("--revision", "N", options.revision, "By default the newest");
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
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
  // For a list: the option takes one value each time that it is given.
  Option Repeated() const;
  // For a list: commas separate values too. A `count` above zero demands exactly that many.
  Option WithCommas(int count = 0) const;

 private:
  CLI::Option* option_;
};

template <typename T>
using Callback = std::function<void(const T&)>;

// A command that is being declared. For each option, a `name` without dashes makes it positional.
// `type` is what the help calls its value. Values must be UTF-8, unless their type is "FILE".
// arguments.cc lists the types that T may be. Callbacks run in the order of their declarations, and
// may call RejectValue or throw a Failure.
class Command {
 public:
  // Parsing sets `invocation.command`. Both arguments must outlive the parsing.
  Command(CLI::App& app, Invocation& invocation) : app_(&app), invocation_(&invocation) {}

  // Makes a struct or a request for parsing to fill in. The invocation owns it.
  template <typename Options>
  Options& NewOptions() const {
    return *static_cast<Options*>(
        invocation_->options.emplace_back(std::make_shared<Options>()).get());
  }

  // Adds a subcommand that calls run(client, console, options).
  template <typename Options, typename Run>
  Command Add(const char* name, const char* help, const Options& options, Run run) const {
    return AddAction(name, help, [&options, run](auto& client, auto& console) {
      run(client, console, options);
    });
  }

  // Adds a subcommand that sends the request and prints the response.
  template <typename Response, typename Request>
  Command AddCall(const char* name, const char* help, const Request& request) const {
    return AddAction(name, help, [&request](const Client& client, const Console& console) {
      console.Show(client.Call<Response>(request));
    });
  }

  // Adds a subcommand that prints all the items of a List RPC.
  template <typename Request, typename Page, typename Item>
  Command AddList(const char* name, const char* help, Client::ItemsOf<Page, Item> items) const {
    return AddAction(name, help, [items](const Client& client, const Console& console) {
      console.Show(client.List(Request(), items));
    });
  }

  // Adds the subcommand "delete", which sends the request and prints "Deleted NOUN NAME."
  template <typename Request>
  Command AddDelete(const char* noun, const char* help, const Request& request) const {
    return AddAction("delete", help,
                     [noun, &request](const Client& client, const Console& console) {
                       client.Call<google::protobuf::Empty>(request);
                       if constexpr (requires { request.id(); }) {
                         console.Say(absl::StrCat("Deleted ", noun, " ", request.id(), "."));
                       } else {
                         console.Say(absl::StrCat("Deleted ", noun, " ", request.name(), "."));
                       }
                     });
  }

  // An option whose value is stored in a variable, in a repeated field or through a setter.
  template <typename T>
  Option Value(const char* name, const char* type, T& value, const std::string& help) const;
  Option Value(const char* name, const char* type,
               google::protobuf::RepeatedPtrField<std::string>& values, const char* help) const;
  template <typename Message, typename T>
  Option Value(const char* name, const char* type, Message& message, void (Message::*set)(T),
               const char* help) const {
    return OnValue<T>(name, type, std::bind_front(set, &message), help);
  }

  // A positional argument that must be given.
  Option Argument(const char* name, std::string& value, const char* help) const {
    return Value(name, "", value, help).Required();
  }

  // An option whose value is passed to `take`.
  template <typename T = std::string>
  Option OnValue(const char* name, const char* type, const std::type_identity_t<Callback<T>>& take,
                 const char* help) const;

  // An option with any number of values, each of which is passed to `take`.
  Option OnEach(const char* name, const char* type, const Callback<std::string>& take,
                const char* help) const;

  // An option whose value must be one of `words`.
  Option Choice(const char* name, const std::vector<std::string>& words,
                const Callback<std::string>& take, const char* help) const;

  Option Flag(const char* name, bool& value, const char* help) const;
  Option Flag(const char* name, const std::function<void()>& take, const char* help) const;

  // The positional argument TASK.
  void Task(v1::Task& task) const;

 private:
  using Action = decltype(Invocation::command);

  Command AddAction(const char* name, const char* help, const Action& action) const;

  CLI::App* app_;
  Invocation* invocation_;
};

// Stops the parsing with a usage error about an option's value.
[[noreturn]] void RejectValue(const char* option, const char* reason);

// The groups of commands, which ParseArguments adds.
void AddImportCommands(const Command& root);
void AddLearningCommands(const Command& root);
void AddHoursCommands(const Command& root);
void AddTasteCommands(const Command& root);
void AddDatasetCommands(const Command& root);
void AddRemovalCommands(const Command& root);
void AddModelCommands(const Command& root);
void AddResultCommands(const Command& root);
void AddPingCommand(const Command& root);

// --show and --details, which choose the figures of an evaluation to print.
void AddDetails(const Command& command, std::vector<std::string>& shown);

}  // namespace maitre::cli
