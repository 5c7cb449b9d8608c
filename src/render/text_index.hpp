// Interns strings, and stores a value with each. Cache misses and page faults dominate the cost, so
// the table is sharded by hash, and each thread looks up the strings of one shard.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>

#include "base/memory.hpp"
#include "base/thread_pool.hpp"

namespace gridlog::detail {

template <class Value>
  requires std::is_trivially_destructible_v<Value>
class text_index {
 public:
  // `max_text_count` is an upper bound on the number of strings that will be interned.
  text_index(std::size_t max_text_count, unsigned thread_count) {
    const std::size_t shard_count = get_chunk_count(max_text_count, thread_count);
    for (std::size_t i = 0; i < shard_count; ++i)
      shards_.emplace_back(max_text_count / shard_count);
  }

  // Calls `visit(index, interned_text, value)` for each of `texts` in order, on the calling thread.
  // A new string has a default value. `interned_text` is valid for the lifetime of this object.
  template <class Visit>
  [[gnu::flatten]] void intern_all(std::span<const std::string_view> texts, Visit visit) {
    if (!should_parallelize(texts.size())) {
      for (std::size_t i = 0; i < texts.size(); ++i) {
        const std::size_t hash = compute_hash(texts[i]);
        auto& [key, value] = shards_[get_shard_index(hash)].find_or_insert({texts[i], hash});
        visit(i, key.text, value);
      }
      return;
    }
    look_up_in_parallel(texts);
    std::vector<std::size_t> result_indices(shards_.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::size_t shard_index = get_shard_index(hashes_[i]);
      auto& [key, value] = *shards_[shard_index].results[result_indices[shard_index]++];
      visit(i, key.text, value);
    }
  }

 private:
  struct hashed_text {
    std::string_view text;
    std::size_t hash;

    bool operator==(const hashed_text& other) const {
      return hash == other.hash && text == other.text;
    }
  };
  struct stored_hash {
    std::size_t operator()(const hashed_text& key) const noexcept { return key.hash; }
  };
  using text_map = std::pmr::unordered_map<hashed_text, Value, stored_hash>;

  struct alignas(128) shard {
    explicit shard(std::size_t capacity)
        : max_text_count(capacity),
          memory(std::min(128 * (capacity + 1), huge_page_bytes), get_large_resource()) {}

    text_map::value_type& find_or_insert(hashed_text key) {
      auto entry = values->find(key);
      if (entry == values->end()) {
        // A rehash or a collision costs one cache miss for each entry that it visits.
        if (values->size() >= values->bucket_count() / 2) {
          values->reserve(
              std::min(64 * values->size(), 3 * std::max(max_text_count, values->size())));
        }
        auto* const copy = static_cast<char*>(memory.allocate(key.text.size() + 1, 1));
        key.text = {copy, key.text.copy(copy, key.text.size())};
        entry = values->try_emplace(key).first;
      }
      return *entry;
    }

    std::size_t max_text_count;
    std::pmr::monotonic_buffer_resource memory;
    // Released with `memory` and never destroyed, since its destructor would visit every node.
    text_map* values = std::pmr::polymorphic_allocator<>(&memory).new_object<text_map>();
    std::vector<typename text_map::value_type*> results;
  };

  static std::size_t compute_hash(std::string_view text) {
    return std::hash<std::string_view>{}(text);
  }

  [[nodiscard]] std::size_t get_shard_index(std::size_t hash) const {
    return (hash >> 32) * shards_.size() >> 32;
  }

  // While the index fits in one core's cache, a lookup costs less than passing the string to
  // another core.
  [[nodiscard]] bool should_parallelize(std::size_t text_count) const {
    return text_count >= 1024 && shards_.size() * shards_.front().values->size() >= 8192;
  }

  void look_up_in_parallel(std::span<const std::string_view> texts) {
    hashes_.resize(texts.size());
    parallel_for_chunks(shards_.size(), texts.size(),
                        [&](std::size_t /*chunk_index*/, std::size_t first, std::size_t end) {
                          for (; first != end; ++first) hashes_[first] = compute_hash(texts[first]);
                        });
    parallel_for(shards_.size(), shards_.size(), [&](std::size_t shard_index) {
      shard& current_shard = shards_[shard_index];
      current_shard.results.clear();
      for (std::size_t i = 0; i < texts.size(); ++i) {
        if (get_shard_index(hashes_[i]) == shard_index)
          current_shard.results.push_back(&current_shard.find_or_insert({texts[i], hashes_[i]}));
      }
    });
  }

  std::deque<shard> shards_;
  std::vector<std::size_t> hashes_;
};

}  // namespace gridlog::detail
