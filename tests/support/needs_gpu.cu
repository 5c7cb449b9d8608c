const char* get_no_gpu_reason() {
  int device_count = 0;
  const cudaError_t status = cudaGetDeviceCount(&device_count);
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
