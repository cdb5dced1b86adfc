#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace maitre {

// A vector whose copies share their pages until one of them writes there. So copying it and then
// changing a few values costs little, however long it is. A copy can be changed while other threads
// read the original.
template <typename T>
class PagedVector {
 public:
  PagedVector() = default;
  PagedVector(const PagedVector& other) : pages_(other.pages_), owned_(pages_.size()) {}
  PagedVector(PagedVector&&) noexcept = default;
  PagedVector& operator=(const PagedVector&) = delete;
  PagedVector& operator=(PagedVector&&) noexcept = default;

  // Makes room for at least this many values. New ones are T().
  void Grow(size_t size) {
    while (pages_.size() * kPageSize < size) {
      pages_.push_back(std::make_shared<Page>());
      owned_.push_back(true);
    }
  }

  const T& operator[](size_t i) const { return (*pages_[i / kPageSize])[i % kPageSize]; }

  // Must not be called once this vector has been copied.
  void Set(size_t i, T value) {
    std::shared_ptr<Page>& page = pages_[i / kPageSize];
    if (!owned_[i / kPageSize]) page = std::make_shared<Page>(*page);
    owned_[i / kPageSize] = true;
    (*page)[i % kPageSize] = std::move(value);
  }

 private:
  static constexpr size_t kPageSize = 256;
  using Page = std::array<T, kPageSize>;

  std::vector<std::shared_ptr<Page>> pages_;
  std::vector<bool> owned_;  // Whether this vector made each page, and so may write to it.
};

}  // namespace maitre
