#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace maitre::sdk {

// Saves or loads fields, so that one list of them serves both ways:
//
//   void Transfer(State& state) { state(mean_, weights_); }
//
// A field is a number, a struct of numbers with no padding, a string, a vector of fields, or a
// class with such a Transfer. Saving changes nothing. Loading throws if the bytes run out, and
// checks each size before it allocates.
class State {
 public:
  using Writer = std::function<void(std::string_view)>;

  explicit State(Writer writer) : writer_(std::move(writer)) {}
  explicit State(std::string_view saved) : unread_(saved) {}

  bool loading() const { return !writer_; }
  bool exhausted() const { return unread_.empty(); }

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (Move(fields), ...);
  }

  // Put saves raw bytes, with no size before them. Take returns a view of the next loaded bytes.
  void Put(std::string_view bytes) { writer_(bytes); }
  std::string_view Take(uint64_t size) {
    Require(size, 1);
    return std::exchange(unread_, unread_.substr(size)).substr(0, size);
  }

 private:
  template <typename T>
  static constexpr bool kHasTransfer = requires(T& field, State& state) {
    field.Transfer(state);
  };
  template <typename T>
  static constexpr bool kIsPlain =
      std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !kHasTransfer<T>;

  template <typename T>
  void Move(T& field) {
    if constexpr (kHasTransfer<T>) {
      field.Transfer(*this);
    } else if constexpr (kIsPlain<T>) {
      MoveBytes(&field, sizeof field);
    } else {
      using Item = typename T::value_type;
      uint64_t size = field.size();
      Move(size);
      if (loading()) {
        Require(size, kIsPlain<Item> ? sizeof(Item) : 1);
        field.resize(size);
      }
      if constexpr (kIsPlain<Item>) {
        MoveBytes(field.data(), size * sizeof(Item));
      } else {
        for (Item& item : field) Move(item);
      }
    }
  }

  void MoveBytes(void* data, size_t size) {
    if (!loading()) return Put({static_cast<const char*>(data), size});
    Take(size).copy(static_cast<char*>(data), size);
  }

  void Require(uint64_t count, size_t item_size) const {
    if (count > unread_.size() / item_size)
      throw std::runtime_error("the saved state is cut short");
  }

  Writer writer_;
  std::string_view unread_;
};

}  // namespace maitre::sdk
