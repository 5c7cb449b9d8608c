// Reports every launch and graph, and the end of a context.
#include "backend/cuda/wrap.hpp"

namespace {

using namespace gridlog::detail;

template <class Call>
cudaError_t once_attached(Call real) {
  before_launch(start_runtime);
  return real();
}

template <class Call>
cudaError_t launch(cudaStream_t stream, Call real) {
  before_launch(start_runtime);
  pending_launch* const begun = begin_launch(stream);
  const cudaError_t status = real();
  end_launch(begun, status);
  return status;
}

template <class Call>
cudaError_t launch_kernel(cudaStream_t stream, Call real) {
  before_kernel(stream);
  const cudaError_t status = launch(stream, real);
  after_kernel(stream, status);
  return status;
}

template <class Call>
cudaError_t replay(cudaGraphExec_t graph, cudaStream_t stream, Call real) {
  return launch(stream, [&] {
    before_replay(graph, stream);
    return real();
  });
}

template <class Call>
cudaError_t instantiate(const cudaGraphExec_t* made, Call real) {
  before_launch(start_runtime);
  auto* const bounds = before_instantiate();
  const cudaError_t status = real();
  if (status == cudaSuccess) after_instantiate(bounds, *made);
  return status;
}

}  // namespace

extern "C" void gridlog_needs_the_link_flags_of_its_cmake_target_or_pkg_config_module() noexcept {}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier)
#define GRIDLOG_KERNEL_HOOKS(name)                                                 \
  GRIDLOG_TWIN_HOOKS(name, _ptsz,                                                  \
                     (const void* kernel, dim3 grid, dim3 block, void** arguments, \
                      size_t shared_bytes, cudaStream_t stream),                   \
                     (kernel, grid, block, arguments, shared_bytes, stream),       \
                     launch_kernel(named(stream), real))

#define GRIDLOG_INSTANTIATE_HOOK(name, settings_type)                                     \
  GRIDLOG_HOOK(name, (cudaGraphExec_t * made, cudaGraph_t graph, settings_type settings), \
               (made, graph, settings), instantiate(made, real))

GRIDLOG_KERNEL_HOOKS(__cudaLaunchKernel)
GRIDLOG_KERNEL_HOOKS(cudaLaunchKernel)
GRIDLOG_KERNEL_HOOKS(cudaLaunchCooperativeKernel)
GRIDLOG_TWIN_HOOKS(cudaLaunchKernelExC, _ptsz,
                   (const cudaLaunchConfig_t* config, const void* kernel, void** arguments),
                   (config, kernel, arguments),
                   config == nullptr ? real() : launch_kernel(named(config->stream), real))
GRIDLOG_TWIN_HOOKS(cudaGraphLaunch, _ptsz, (cudaGraphExec_t graph, cudaStream_t stream),
                   (graph, stream), replay(graph, named(stream), real))
GRIDLOG_INSTANTIATE_HOOK(cudaGraphInstantiate, unsigned long long)
GRIDLOG_INSTANTIATE_HOOK(cudaGraphInstantiateWithFlags, unsigned long long)
GRIDLOG_INSTANTIATE_HOOK(cudaGraphInstantiateWithParams, cudaGraphInstantiateParams*)
GRIDLOG_INSTANTIATE_HOOK(cudaGraphInstantiateWithParams_ptsz, cudaGraphInstantiateParams*)
GRIDLOG_HOOK(cudaDeviceReset, (), (), (before_reset(start_runtime), real()))
// The driver's call. Its result is another enum of the same size.
GRIDLOG_HOOK(cuCtxDestroy_v2, (void* context), (context), (before_context_destroy(context), real()))

// A program asks for these handles in order to launch through the driver, where it is not seen.
GRIDLOG_HOOK(cudaGetFuncBySymbol, (cudaFunction_t * found, const void* kernel), (found, kernel),
             once_attached(real))
GRIDLOG_HOOK(cudaGetKernel, (cudaKernel_t * found, const void* kernel), (found, kernel),
             once_attached(real))
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)
