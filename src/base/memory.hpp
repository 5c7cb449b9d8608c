// Page mappings, and storage for records. A few huge pages are cached between dumps.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace gridlog::detail {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

// Copy-on-write can relocate a `copied` page, on some systems even if a device has pinned it.
enum class fork_behavior { copied, shared };

// Maps zeroed anonymous pages, and uses huge pages if `bytes` is at least `huge_page_bytes`: a page
// fault per 4 KiB would cost more than collecting the records. Throws `std::bad_alloc`.
void* map_pages(std::size_t bytes, fork_behavior behavior = fork_behavior::copied);
void unmap_pages(void* pages, std::size_t bytes) noexcept;

class memory_mapping {
 public:
  explicit memory_mapping(std::size_t bytes, fork_behavior behavior = fork_behavior::copied)
      : pages_(map_pages(bytes, behavior)), bytes_(bytes) {}
  ~memory_mapping() { unmap_pages(pages_, bytes_); }
  memory_mapping(const memory_mapping&) = delete;
  memory_mapping& operator=(const memory_mapping&) = delete;

  template <class T = void>
  [[nodiscard]] T* get_pointer(std::size_t offset = 0) const {
    return reinterpret_cast<T*>(static_cast<char*>(pages_) + offset);
  }
  [[nodiscard]] std::size_t size() const { return bytes_; }

 private:
  void* pages_;
  std::size_t bytes_;
};

void* allocate_large(std::size_t bytes);
void deallocate_large(void* memory, std::size_t bytes) noexcept;

// `allocate_large` as a memory resource, for alignments up to that of `new`.
std::pmr::memory_resource* get_large_resource();

template <class T>
struct large_allocator {
  using value_type = T;

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept {
    deallocate_large(memory, count * sizeof(T));
  }
  // Default-initializes, so that resizing a vector of a trivial type touches none of its pages.
  void construct(T* address) { ::new (static_cast<void*>(address)) T; }
  bool operator==(const large_allocator&) const = default;
};

template <class T>
using large_vector = std::vector<T, large_allocator<T>>;

}  // namespace gridlog::detail
