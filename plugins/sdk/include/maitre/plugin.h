// The one header that a C++ plugin includes. Subclass maitre::sdk::Component, then export:
//
//   MAITRE_PLUGIN("my_plugin", "1.0", maitre::sdk::Export<MyExtractor>())
#pragma once

#include <iterator>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include "maitre/abi.h"
#include "maitre/call.h"
#include "maitre/component.h"
#include "maitre/hash.h"
#include "maitre/state.h"
#include "maitre/views.h"

namespace maitre::sdk {
namespace internal {

// Runs `work`, and reports any exception to the host, as none may cross the C interface.
template <typename Work>
int Guard(const MaitreContext* context, const Work& work) {
  try {
    work();
    return 0;
  } catch (const std::invalid_argument& error) {
    context->fail(context->host, 1, error.what());
  } catch (const std::bad_alloc&) {
    context->fail(context->host, 0, "out of memory");
  } catch (const std::exception& error) {
    context->fail(context->host, 0, error.what());
  } catch (...) {
    context->fail(context->host, 0, "an exception of unknown type");
  }
  return 1;
}

// The C functions of component T.
template <typename T>
struct Adapter {
  static const Description& Described() {
    static const Description description = T::Describe();
    return description;
  }

  static std::unique_ptr<T> Make(const MaitreContext* context) {
    if constexpr (std::is_constructible_v<T, const Settings&>) {
      return std::make_unique<T>(Settings(Described().parameters, context->settings));
    } else {
      return std::make_unique<T>();
    }
  }

  static const T& Of(const void* state) { return *static_cast<const T*>(state); }

  static int Fit(const MaitreContext* context, const MaitreInput* input, const MaitreOutput* output,
                 void** state) {
    return Guard(context, [&] {
      std::unique_ptr<T> component = Make(context);
      const Call call(*context, *input, output);
      component->Fit(call);
      const uint32_t kind = Described().kind;
      const bool gives_features = kind == MAITRE_EXTRACTOR || kind == MAITRE_TRANSFORM;
      if (gives_features && !call.wrote_output()) component->Apply(call);
      *state = component.release();
    });
  }

  static int Load(const MaitreContext* context, MaitreText saved, void** state) {
    return Guard(context, [&] {
      std::unique_ptr<T> component = Make(context);
      State reader(TextOf(saved));
      component->Transfer(reader);
      if (!reader.exhausted()) throw std::runtime_error("the saved state is too long");
      *state = component.release();
    });
  }

  static void Destroy(void* state) { delete static_cast<T*>(state); }

  static int Apply(const void* state, const MaitreContext* context, const MaitreInput* input,
                   const MaitreOutput* output) {
    return Guard(context, [&] { Of(state).Apply(Call(*context, *input, output)); });
  }

  static int Save(const void* state, const MaitreContext* context, const MaitreSink* sink) {
    return Guard(context, [&] {
      State writer([sink](std::string_view bytes) {
        sink->write(sink->host, {bytes.data(), bytes.size()});
      });
      const_cast<T&>(Of(state)).Transfer(writer);
    });
  }

  static int NameColumn(const void* state, const MaitreContext* context, uint32_t column,
                        const MaitreSink* sink, int64_t* source) {
    return Guard(context, [&] {
      if (const std::optional<uint32_t> input = Of(state).SourceColumn(column)) *source = *input;
      const std::string name = Of(state).ColumnName(column);
      sink->write(sink->host, {name.data(), name.size()});
    });
  }

  static int Explain(const void* state, const MaitreContext* context, const MaitreInput* input,
                     const MaitreOutput* output) {
    return Guard(context, [&] { Of(state).Explain(Call(*context, *input, output)); });
  }
};

}  // namespace internal

// The function table of a Component subclass.
template <typename T>
const MaitreComponent* Export() {
  using Adapter = internal::Adapter<T>;
  static const MaitreComponent component = [] {
    const Description& description = Adapter::Described();
    MaitreComponent table = {
        .struct_size = sizeof(MaitreComponent),
        .name = description.name,
        .help = description.help,
        .kind = description.kind,
        .abilities = description.abilities,
        .state_version = description.state_version,
        .parameters = description.parameters.data(),
        .parameter_count = description.parameters.size(),
        .fit = Adapter::Fit,
        .load = Adapter::Load,
        .destroy = Adapter::Destroy,
        .apply = Adapter::Apply,
        .save = Adapter::Save,
        .name_column = Adapter::NameColumn,
        .explain = nullptr,
    };
    if constexpr (requires { &T::Explain; }) table.explain = Adapter::Explain;
    return table;
  }();
  return &component;
}

}  // namespace maitre::sdk

// Defines the plugin's one exported symbol, from its name, version and function tables.
#define MAITRE_PLUGIN(name, version, ...)                                                        \
  extern "C" [[gnu::visibility("default")]] const MaitrePlugin* maitre_plugin() {                \
    static const MaitreComponent* const components[] = {__VA_ARGS__};                            \
    static const MaitrePlugin plugin = {MAITRE_ABI_VERSION, sizeof(MaitrePlugin), name, version, \
                                        components,         std::size(components)};              \
    return &plugin;                                                                              \
  }
