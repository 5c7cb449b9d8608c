// Reports the calls that wait for kernels, and those that carry a wait from stream to stream.
#include "backend/cuda/wrap.hpp"

namespace {

using namespace gridlog::detail;

template <class Call>
cudaError_t wait(pending_wait* begun, Call real) {
  const cudaError_t status = real();
  end_wait(begun, status);
  return status;
}

// A null side is a symbol or an array. An empty copy waits for nothing.
template <class Call>
cudaError_t copy(const void* to, const void* from, bool is_empty, cudaStream_t stream, Call real) {
  return wait(is_empty ? nullptr : begin_copy(to, from, stream, start_runtime), real);
}

template <class Call>
cudaError_t copy_volume(const cudaMemcpy3DParms* shape, cudaStream_t stream, Call real) {
  if (shape == nullptr) return real();
  const auto [width, height, depth] = shape->extent;
  return copy(shape->dstPtr.ptr, shape->srcPtr.ptr, width * height * depth == 0, stream, real);
}

template <class Call>
cudaError_t queue(cudaStream_t stream, Call real, cudaEvent_t recorded = nullptr,
                  cudaEvent_t awaited = nullptr) {
  pending_work* const begun = begin_work(stream, awaited, recorded != nullptr, start_runtime);
  const cudaError_t status = real();
  end_work(begun, recorded, status);
  return status;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
GRIDLOG_HOOK(cudaDeviceSynchronize, (), (), wait(begin_device_wait(start_runtime), real))
GRIDLOG_HOOK(cudaFree, (void* memory), (memory), wait(begin_free(memory, start_runtime), real))
GRIDLOG_HOOK(cudaFreeHost, (void* memory), (memory), wait(begin_free(memory, start_runtime), real))

GRIDLOG_TWIN_HOOKS(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), (stream),
                   wait(begin_stream_wait(named(stream), true, start_runtime), real))
GRIDLOG_TWIN_HOOKS(cudaStreamQuery, _ptsz, (cudaStream_t stream), (stream),
                   wait(begin_stream_wait(named(stream), false, start_runtime), real))
GRIDLOG_TWIN_HOOKS(cudaStreamWaitEvent, _ptsz,
                   (cudaStream_t stream, cudaEvent_t event, unsigned flags), (stream, event, flags),
                   queue(named(stream), real, nullptr, event))

GRIDLOG_HOOK(cudaEventSynchronize, (cudaEvent_t event), (event),
             wait(begin_event_wait(event, true), real))
GRIDLOG_HOOK(cudaEventQuery, (cudaEvent_t event), (event),
             wait(begin_event_wait(event, false), real))
GRIDLOG_HOOK(cudaEventDestroy, (cudaEvent_t event), (event), (forget_event(event), real()))
GRIDLOG_TWIN_HOOKS(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream),
                   (event, stream), queue(named(stream), real, event))
GRIDLOG_TWIN_HOOKS(cudaEventRecordWithFlags, _ptsz,
                   (cudaEvent_t event, cudaStream_t stream, unsigned flags), (event, stream, flags),
                   queue(named(stream), real, event))

GRIDLOG_TWIN_HOOKS(cudaMemcpyAsync, _ptsz,
                   (void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                    cudaStream_t stream),
                   (to, from, bytes, kind, stream),
                   bytes == 0 ? real() : queue(named(stream), real))
GRIDLOG_TWIN_HOOKS(cudaMemsetAsync, _ptsz, (void* to, int byte, size_t bytes, cudaStream_t stream),
                   (to, byte, bytes, stream), bytes == 0 ? real() : queue(named(stream), real))

GRIDLOG_TWIN_HOOKS(cudaMemcpy, _ptds,
                   (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
                   (to, from, bytes, kind), copy(to, from, bytes == 0, named(nullptr), real))
GRIDLOG_TWIN_HOOKS(cudaMemcpyToSymbol, _ptds,
                   (const void* symbol, const void* from, size_t bytes, size_t offset,
                    cudaMemcpyKind kind),
                   (symbol, from, bytes, offset, kind),
                   copy(nullptr, from, bytes == 0, named(nullptr), real))
GRIDLOG_TWIN_HOOKS(cudaMemcpyFromSymbol, _ptds,
                   (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
                   (to, symbol, bytes, offset, kind),
                   copy(to, nullptr, bytes == 0, named(nullptr), real))
GRIDLOG_TWIN_HOOKS(cudaMemcpy2D, _ptds,
                   (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                    size_t height, cudaMemcpyKind kind),
                   (to, to_pitch, from, from_pitch, width, height, kind),
                   copy(to, from, width == 0 || height == 0, named(nullptr), real))
GRIDLOG_TWIN_HOOKS(cudaMemcpy2DToArray, _ptds,
                   (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                    size_t width, size_t height, cudaMemcpyKind kind),
                   (to, x, y, from, pitch, width, height, kind),
                   copy(nullptr, from, width == 0 || height == 0, named(nullptr), real))
GRIDLOG_TWIN_HOOKS(cudaMemcpy2DFromArray, _ptds,
                   (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                    size_t width, size_t height, cudaMemcpyKind kind),
                   (to, pitch, from, x, y, width, height, kind),
                   copy(to, nullptr, width == 0 || height == 0, named(nullptr), real))
GRIDLOG_TWIN_HOOKS(cudaMemcpy3D, _ptds, (const cudaMemcpy3DParms* shape), (shape),
                   copy_volume(shape, named(nullptr), real))
// NOLINTEND(bugprone-reserved-identifier)
