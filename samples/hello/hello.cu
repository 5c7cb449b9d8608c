#include <cstdio>

__global__ void hello() {
  printf("block %d thread %d: ", blockIdx.x, threadIdx.x);
  printf("hello\n");
}

int main() {
  hello<<<3, 2>>>();
  return cudaDeviceSynchronize();
}
