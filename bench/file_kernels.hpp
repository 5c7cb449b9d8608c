// The logs that files.cpp records, reads and spills.
#pragma once

enum class log_pattern {
  one_per_thread,  // a record from each thread of a large grid
  grid_stride,     // a loop in concurrently resident blocks, whose records are interleaved
  keyed,           // grid_stride, with the index as the key
  one_lane         // a record from one lane of each warp
};

// Each record has three numbers. `ulp_offset` is added to the bits of the float in every 1000th
// record. `record_count` must be a multiple of 256.
void log_records(log_pattern pattern, unsigned record_count, unsigned ulp_offset);
