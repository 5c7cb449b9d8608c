// A kernel with an invalid pointer overwrites the ring buffer.
#include <doctest/doctest.h>

#include "support/kernel.hpp"

namespace {

constexpr unsigned thread_count = 32;

// Must not overlap other kernels. Claims ring space as a logging call does, so that the collector
// cannot have read beyond it, and overwrites `word_count` words from there with garbage.
__global__ void corrupt_ring(unsigned word_count) {
  using hardware = gridlog::detail::call_hardware;
  const gridlog::detail::ring_view& ring = hardware::get_ring();
  const auto start = static_cast<unsigned>(hardware::atomic_add(&ring.counters->reserved_head, 64));
  for (unsigned i = 0; i < word_count; ++i) {
    hardware::store(ring.words + (start + i) % ring.capacity, i * 2654435761U);
  }
}

__global__ void log_steps(unsigned step_count) {
  for (unsigned step = 0; step < step_count; ++step) {
    GRIDLOG_PRINTF("%u %u %llu\n", threadIdx.x, step, ~0ULL - threadIdx.x * step);
  }
}

}  // namespace

TEST_CASE("a stray write is reported, and the records before and after it are collected") {
  // The longer kernel fills the ring after the corrupted packet, and blocks there.
  for (const unsigned step_count : {10U, 3000U}) {
    gridlog::recorder recorder(make_ring_options(min_ring_size));
    launch(log_steps, 1, thread_count, 1U);
    CHECK(recorder.drain().report().ok());
    launch(corrupt_ring, 1, 1, static_cast<unsigned>(min_ring_size / sizeof(unsigned)));
    launch(log_steps, 1, thread_count, step_count);
    const gridlog::capture log = recorder.drain();
    CHECK(log.report().damaged == 1);
    CHECK(log.report().at_least);
    CHECK(log.size() == thread_count * step_count);
    launch(log_steps, 1, thread_count, step_count);
    CHECK(recorder.drain().report().ok());
  }
}

TEST_CASE("a kernel makes progress when a full ring contains no valid packet") {
  gridlog::recorder recorder(make_ring_options(min_ring_size));
  const auto word_count = static_cast<unsigned>(min_ring_size / sizeof(unsigned));
  for (unsigned claimed_words = 0; claimed_words < word_count; claimed_words += 64)
    launch(corrupt_ring, 1, 1, 64U);
  launch(log_steps, 1, thread_count, 5U);
  const gridlog::capture log = recorder.drain();
  CHECK(log.report().damaged != 0);
  CHECK(log.size() == thread_count * 5);
}
