#include "base/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <mutex>
#include <new>

namespace gridlog::detail {
namespace {

struct out_of_memory_error : std::bad_alloc {
  [[nodiscard]] const char* what() const noexcept override {
    return "gridlog ran out of host memory; lower GRIDLOG_RING_SIZE or GRIDLOG_MEMORY_LIMIT";
  }
};

}  // namespace

void* map_pages(std::size_t bytes, fork_behavior behavior) {
  const auto page_bytes = static_cast<std::size_t>(getpagesize());
  const std::size_t alignment = bytes < huge_page_bytes ? page_bytes : huge_page_bytes;
  bytes = (bytes + page_bytes - 1) / page_bytes * page_bytes;
  std::size_t remaining_bytes = bytes + alignment - page_bytes;
  const int sharing_flag = behavior == fork_behavior::shared ? MAP_SHARED : MAP_PRIVATE;
  void* const mapping_start =
      mmap(nullptr, remaining_bytes, PROT_READ | PROT_WRITE, sharing_flag | MAP_ANONYMOUS, -1, 0);
  if (mapping_start == MAP_FAILED) throw out_of_memory_error();

  const std::size_t mapped_bytes = remaining_bytes;
  void* pages = mapping_start;
  std::align(alignment, bytes, pages, remaining_bytes);
  if (remaining_bytes != mapped_bytes) munmap(mapping_start, mapped_bytes - remaining_bytes);
  if (remaining_bytes != bytes) munmap(static_cast<char*>(pages) + bytes, remaining_bytes - bytes);
  if (alignment == huge_page_bytes) madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

void unmap_pages(void* pages, std::size_t bytes) noexcept { munmap(pages, bytes); }

namespace {

constexpr std::size_t max_heap_bytes = std::size_t{128} << 10;

// Trivially destructible, so a capture may be released at any point during process exit. `mutex` is
// only try-locked, because a forked child could inherit it locked.
struct huge_page_cache {
  std::mutex mutex;
  std::array<void*, 16> pages{};
  std::size_t count = 0;
};
constinit huge_page_cache page_cache;

class large_memory_resource final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    return allocate_large(bytes);
  }
  void do_deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) override {
    deallocate_large(memory, bytes);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

}  // namespace

std::pmr::memory_resource* get_large_resource() {
  static auto* const instance = new large_memory_resource;
  return instance;
}

void* allocate_large(std::size_t bytes) {
  if (bytes <= max_heap_bytes) return ::operator new(bytes);
  if (bytes > huge_page_bytes) return map_pages(bytes);
  if (const std::unique_lock lock(page_cache.mutex, std::try_to_lock); lock) {
    if (page_cache.count != 0) return page_cache.pages[--page_cache.count];
  }
  return map_pages(huge_page_bytes);
}

void deallocate_large(void* memory, std::size_t bytes) noexcept {
  if (bytes <= max_heap_bytes) return ::operator delete(memory);
  if (bytes > huge_page_bytes) return unmap_pages(memory, bytes);
  if (const std::unique_lock lock(page_cache.mutex, std::try_to_lock); lock) {
    if (page_cache.count != page_cache.pages.size()) {
      page_cache.pages[page_cache.count++] = memory;
      return;
    }
  }
  unmap_pages(memory, huge_page_bytes);
}

}  // namespace gridlog::detail
