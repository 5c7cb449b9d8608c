"""A 3 x 3 matrix product. GRIDLOG_DUMP has no % to conflict with Python's % formatting."""

import gridlog
import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import driver
from pycuda.compiler import SourceModule

SIZE = 3

template = """
__global__ void multiply(const float* a, const float* b, float* c) {
  int row = threadIdx.y, col = threadIdx.x;
  float sum = 0;
  for (int k = 0; k < %(size)d; ++k) sum += a[row * %(size)d + k] * b[k * %(size)d + col];
  GRIDLOG_DUMP(row, col, sum);
  c[row * %(size)d + col] = sum;
}
"""

a = np.arange(SIZE * SIZE, dtype=np.float32).reshape(SIZE, SIZE)
b = a.T.copy()
c = np.empty_like(a)

with gridlog.Recorder(prefix="") as recorder:
    module = SourceModule(template % {"size": SIZE}, options=gridlog.compile_options())
    recorder.attach(module)
    multiply = module.get_function("multiply")
    multiply(driver.In(a), driver.In(b), driver.Out(c), block=(SIZE, SIZE, 1))

print("it matches NumPy:", np.array_equal(c, a @ b))
