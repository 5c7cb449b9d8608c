#pragma once

#include <cstdint>
#include <gridlog/device/wire/level.hpp>

namespace gridlog {

enum class ring_placement {
  host,   // drained while kernels run, and readable after a fault or during a hang
  device  // much lower kernel overhead, but read only at a synchronization; drops on overflow
};

enum class full_policy {
  wait,  // kernels wait for free space; no record is lost
  drop   // kernels never wait for the host; dropped records are counted
};

// Each field is overridden by an environment variable: GRIDLOG_ and its name in upper case. Strings
// are read when the recorder is constructed, and null is equivalent to empty.
struct options {
  // Bytes per device, from 512 KiB to 4 GiB, rounded up to a power of two. A burst that fits never
  // waits for the host, but a larger ring takes longer to pin.
  std::uint64_t ring_size = std::uint64_t{32} << 20;

  ring_placement placement = ring_placement::host;

  // Applies to a host ring. A device ring always drops.
  full_policy when_full = full_policy::wait;

  // Bytes for buffering and sorting records between dumps; beyond it, records spill to disk. 0
  // means 1 GiB, or a quarter of the memory available to the process if that is less.
  std::uint64_t memory_limit = 0;

  // Threads that format records and decode a large backlog, up to 1,024. 0 means one per usable
  // core, up to 16.
  unsigned host_threads = 0;

  // Calls below this level are not recorded. Calls without a level count as `info`.
  gridlog::level level = gridlog::level::trace;

  // The calls to record, such as "block 0,4-7 thread 0-31 file gemm.cu:40-60". Empty means all.
  const char* filter = "";

  // The records to keep, such as "first 3 per thread" or "last 10 per site". Empty means all.
  const char* keep = "";

  // Printed before each typed line.
  const char* prefix = "[{level}] {where}:";

  // Prints a line that is identical in several threads only once.
  bool collapse = false;

  // Prints each GRIDLOG_DUMP as a table.
  bool table = false;

  // A tile with more cells is elided: only its first and last rows and columns are printed.
  std::uint64_t tile_cells = 1000;

  // A file to which records are written as they are collected, such as "run.{rank}.glog". Empty
  // means none.
  const char* capture = "";

  // If false, a dump prints nothing as long as the records are being written to the capture file.
  bool text = true;

  // The directory for records beyond `memory_limit`. Empty means $TMPDIR, or else /var/tmp.
  const char* spill_folder = "";

  // Maximum bytes of records in `spill_folder`. 0 means half of the free disk space.
  std::uint64_t disk_limit = 0;
};

}  // namespace gridlog
