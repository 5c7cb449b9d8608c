# The linker flags that route a binary's calls through src/backend/cuda/*_hooks.cpp. The first three pull
# the hooks in wherever their archive stands on the command line. The hooks refer to the runtime
# only weakly, so the fourth keeps it in a binary that makes no other call to it.
set(gridlog_hook_flags --undefined=__wrap_cudaDeviceReset --undefined=__wrap_cudaDeviceSynchronize
  --undefined=__wrap_signal --undefined=cudaRuntimeGetVersion)
foreach(call cudaDeviceReset cudaGraphInstantiate cudaGraphInstantiateWithFlags cudaGetFuncBySymbol
    cudaGetKernel cudaDeviceSynchronize cudaFree cudaFreeHost cudaEventSynchronize cudaEventQuery
    cudaEventDestroy cuCtxDestroy_v2 signal sigaction)
  list(APPEND gridlog_hook_flags --wrap=${call})
endforeach()
foreach(call __cudaLaunchKernel cudaLaunchKernel cudaLaunchCooperativeKernel cudaLaunchKernelExC
    cudaGraphLaunch cudaGraphInstantiateWithParams cudaStreamSynchronize cudaStreamQuery
    cudaStreamWaitEvent cudaEventRecord cudaEventRecordWithFlags cudaMemcpyAsync cudaMemsetAsync)
  list(APPEND gridlog_hook_flags --wrap=${call} --wrap=${call}_ptsz)
endforeach()
foreach(call cudaMemcpy cudaMemcpyToSymbol cudaMemcpyFromSymbol cudaMemcpy2D cudaMemcpy2DToArray
    cudaMemcpy2DFromArray cudaMemcpy3D)
  list(APPEND gridlog_hook_flags --wrap=${call} --wrap=${call}_ptds)
endforeach()
