// What a component written in C++ declares and implements.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "maitre/abi.h"
#include "maitre/call.h"
#include "maitre/state.h"

namespace maitre::sdk {

// Declarations of parameters. A default is written as a user would type it.
constexpr MaitreParameter Integer(const char* name, const char* default_value, double minimum,
                                  double maximum, const char* help) {
  return {name, help, MAITRE_INTEGER, default_value, minimum, maximum, nullptr};
}
constexpr MaitreParameter Number(const char* name, const char* default_value, double minimum,
                                 double maximum, const char* help) {
  return {name, help, MAITRE_NUMBER, default_value, minimum, maximum, nullptr};
}
constexpr MaitreParameter Choice(const char* name, const char* default_value, const char* choices,
                                 const char* help) {
  return {name, help, MAITRE_CHOICE, default_value, 0, 0, choices};
}
constexpr MaitreParameter Text(const char* name, const char* default_value, const char* help) {
  return {name, help, MAITRE_TEXT, default_value, 0, 0, nullptr};
}

// The fields of MaitreComponent that are data.
struct Description {
  const char* name;
  uint32_t kind;
  const char* help;
  std::vector<MaitreParameter> parameters = {};
  uint32_t abilities = 0;
  uint32_t state_version = 1;
};

// The checked values of a component's parameters, valid during its constructor.
class Settings {
 public:
  Settings(std::span<const MaitreParameter> declared, const MaitreValue* values)
      : declared_(declared), values_(values) {}

  int Integer(std::string_view name) const { return static_cast<int>(Find(name).number); }
  float Number(std::string_view name) const { return static_cast<float>(Find(name).number); }
  std::string_view Text(std::string_view name) const { return Find(name).text; }

 private:
  const MaitreValue& Find(std::string_view name) const {
    for (size_t i = 0; i < declared_.size(); ++i) {
      if (declared_[i].name == name) return values_[i];
    }
    throw std::logic_error("it reads an undeclared parameter, " + std::string(name));
  }

  std::span<const MaitreParameter> declared_;
  const MaitreValue* values_;
};

// The base of every component. A subclass also has `static Description Describe()` and, if it has
// parameters, a constructor from `const Settings&`. An instance is either fitted or loaded, once,
// and is then used from many threads.
//
// Report an error by throwing: std::invalid_argument if the settings or data are at fault.
class Component {
 public:
  virtual ~Component() = default;

  // Learns from the input. If an extractor or transform writes no output here, Apply is called.
  virtual void Fit(const Call& /*call*/) {}

  virtual void Apply(const Call& call) const = 0;

  // Lists what Fit learned. Settings are kept by the host.
  virtual void Transfer(State& /*state*/) {}

  // The name of an output column or signal.
  virtual std::string ColumnName(uint32_t /*column*/) const { return {}; }

  // For a transform: the input column that an output column stands for, if there is just one.
  virtual std::optional<uint32_t> SourceColumn(uint32_t /*column*/) const { return std::nullopt; }

  // A classifier may also define `void Explain(const Call&) const`: see MaitreComponent.explain.
};

}  // namespace maitre::sdk
