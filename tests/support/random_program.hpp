// Seeded random kernels, and a sequential reference model of their output.
#pragma once

#include <algorithm>
#include <array>
#include <random>
#include <tuple>
#include <vector>

#include "support/kernel.hpp"
#include "support/text.hpp"

enum class operation { log_index, log_string, log_loop, log_key, barrier, warp_barrier, exit };

struct program {
  static constexpr unsigned step_count = 24;
  unsigned seed;
  unsigned grid[3];
  unsigned block[3];
  operation operations[step_count];
  unsigned percent[step_count];  // percentage of threads, or warps, that execute the step
  bool is_per_warp[step_count];
};

// Uses the engine's raw output, which is portable, so that the fixtures stay valid.
inline program make_program(unsigned seed, unsigned max_grid_x, unsigned max_block_size) {
  std::mt19937 rng(seed);
  const auto draw_int = [&](unsigned bound) { return static_cast<unsigned>(rng() % bound); };
  program code{seed, {1 + draw_int(max_grid_x), 1 + draw_int(2), 1 + draw_int(2)}, {}, {}, {}, {}};
  code.block[2] = 1 + draw_int(2);
  code.block[1] = 1 + draw_int(3);
  code.block[0] = 1 + draw_int(max_block_size / code.block[1] / code.block[2]);
  const bool has_keys = seed % 4 == 3;
  for (unsigned step = 0; step < program::step_count; ++step) {
    constexpr std::array choices{
        operation::log_index,    operation::log_index,   operation::log_string, operation::log_loop,
        operation::log_key,      operation::barrier,     operation::barrier,    operation::exit,
        operation::warp_barrier, operation::warp_barrier};
    const operation kind = choices[draw_int(choices.size())];
    code.operations[step] = kind == operation::log_key && !has_keys ? operation::log_index : kind;
    code.percent[step] =
        kind == operation::exit ? draw_int(30) : std::array{3U, 40U, 100U}[draw_int(3)];
    code.is_per_warp[step] = draw_int(2) == 0;
  }
  return code;
}

__host__ __device__ inline unsigned hash_step(const program& code, unsigned step, unsigned block,
                                              unsigned thread) {
  unsigned hash = code.seed * 0x01000193U + step * 7919 + block * 104729 + thread * 0x9e3779b1U;
  hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
  return hash ^ hash >> 13;
}

__host__ __device__ inline bool executes_step(const program& code, unsigned step, unsigned block,
                                              unsigned thread) {
  return hash_step(code, step, block, code.is_per_warp[step] ? thread / 32 : thread) % 100 <
         code.percent[step];
}

__host__ __device__ inline const char* select_word(unsigned hash) {
  return &"a somewhat longer word"[hash % 23];
}

// NOLINTNEXTLINE(misc-definitions-in-headers, clang-diagnostic-unused-function): a kernel cannot be
// inline
static __global__ void run_program(program code) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (unsigned step = 0; step < program::step_count; ++step) {
    const operation kind = code.operations[step];
    const unsigned hash = hash_step(code, step + 100, block, thread);
    if (kind == operation::barrier) {
      __syncthreads();
    } else if (kind == operation::warp_barrier) {
      __syncwarp();
    } else if (executes_step(code, step, block, thread)) {
      if (kind == operation::exit) return;
      if (kind == operation::log_index) GRIDLOG_PRINTF("%u.%u.%u\n", block, thread, step);
      if (kind == operation::log_string) GRIDLOG_PRINTF("%s %.1f\n", select_word(hash), hash * 0.5);
      if (kind == operation::log_key) {
        GRIDLOG_PRINTF("k%u\n", hash, gridlog::key(static_cast<int>(hash % 7) - 3));
      }
      for (unsigned i = 0; kind == operation::log_loop && i < hash % 4; ++i) {
        // Similar branches, which a compiler may merge.
        if ((hash >> (8 + i) & 1) != 0) {
          GRIDLOG_PRINTF("odd %u\n", i);
        } else {
          GRIDLOG_PRINTF("even %u\n", i);
        }
      }
    }
  }
}

inline void launch_program(const program& code) {
  launch(run_program, dim3(code.grid[0], code.grid[1], code.grid[2]),
         dim3(code.block[0], code.block[1], code.block[2]), code);
}

struct expected_record {
  int key;
  unsigned block;
  unsigned phase;
  unsigned warp_phase;
  unsigned thread;
  unsigned sequence;
  std::string text;

  [[nodiscard]] auto get_sort_key() const {
    return std::tuple(key, block, phase, thread / 32, warp_phase, thread % 32, sequence);
  }
};

inline void simulate_thread(const program& code, unsigned block, unsigned thread,
                            std::vector<expected_record>& records) {
  unsigned phase = 0;
  unsigned warp_phase = 0;
  unsigned sequence = 0;
  const auto add_record = [&](const std::string& text, int key = 0) {
    records.push_back({key, block, phase, warp_phase, thread, sequence++, text});
  };
  for (unsigned step = 0; step < program::step_count; ++step) {
    const operation kind = code.operations[step];
    const unsigned hash = hash_step(code, step + 100, block, thread);
    if (kind == operation::barrier) ++phase;
    if (kind == operation::warp_barrier) ++warp_phase;
    if (!executes_step(code, step, block, thread)) continue;
    if (kind == operation::exit) return;
    if (kind == operation::log_index) add_record(format_c_style("%u.%u.%u\n", block, thread, step));
    if (kind == operation::log_string)
      add_record(format_c_style("%s %.1f\n", select_word(hash), hash * 0.5));
    if (kind == operation::log_key)
      add_record(format_c_style("k%u\n", hash), static_cast<int>(hash % 7) - 3);
    for (unsigned i = 0; kind == operation::log_loop && i < hash % 4; ++i) {
      add_record(format_c_style((hash >> (8 + i) & 1) != 0 ? "odd %u\n" : "even %u\n", i));
    }
  }
}

inline std::vector<expected_record> get_expected_records(const program& code) {
  std::vector<expected_record> records;
  for (unsigned block = 0; block < code.grid[0] * code.grid[1] * code.grid[2]; ++block) {
    for (unsigned thread = 0; thread < code.block[0] * code.block[1] * code.block[2]; ++thread) {
      simulate_thread(code, block, thread, records);
    }
  }
  std::sort(records.begin(), records.end(),
            [](const auto& a, const auto& b) { return a.get_sort_key() < b.get_sort_key(); });
  return records;
}

inline std::string get_expected_text(const program& code) {
  std::string text;
  for (const expected_record& record : get_expected_records(code)) text += record.text;
  return text;
}
