// The library's helper kernels. They are built into a fatbin, which helper_kernels.cpp embeds.
#include <gridlog/device/writer/cuda_hardware.cuh>
#include <gridlog/device/writer/marks.hpp>
#include <gridlog/device/writer/writer.hpp>

using namespace gridlog::detail;
using hardware = cuda_hardware<false>;

extern "C" __global__ void gridlog_note_launch(u64* probe_result, u64 tag) {
  hardware::store_to_host(probe_result, tag + hardware::get_grid_id());
}

extern "C" __global__ void gridlog_mark_replay(const u64* bounds) {
  struct mark_call {
    __host__ __device__ static constexpr call_source_info needs_a_constant_format() {
      return {"%llu %llu", mark_file, 0, site_kind::replay_mark};
    }
  };
  write_call<hardware, call_site<mark_call, u64, u64>>(index_sequence<0, 1>{}, bounds[0],
                                                       bounds[1]);
}

extern "C" __global__ void gridlog_mark(const __grid_constant__ mark_label label) {
  struct mark_call {
    __host__ __device__ static constexpr call_source_info needs_a_constant_format() {
      return {"%s\n", mark_file, 0, site_kind::user_mark};
    }
  };
  if (label.text[0] == '\0' && hardware::get_ring().generation == 0) return;  // no output is lost
  write_call<hardware, call_site<mark_call, const char*>>(index_sequence<0>{}, +label.text);
}
