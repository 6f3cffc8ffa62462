// Kernels with the usual mistakes, each of which gpubench catches:
//
//   gpubench run bench/examples/wrong.cu --kernel drops_last,overruns,idle --reference right --size
//   1000
__device__ size_t index_of_thread() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void right(const float* x, float* y, size_t n) {
  const size_t i = index_of_thread();
  if (i < n) y[i] = 2 * x[i];
}

__global__ void drops_last(const float* x, float* y, size_t n) {
  const size_t i = index_of_thread();
  if (i < n - 1) y[i] = 2 * x[i];
}

__global__ void overruns(const float* x, float* y, size_t n) {
  const size_t i = index_of_thread();
  if (i <= n) y[i] = 2 * x[i];
}

__global__ void idle(const float* x, float* y, size_t n) {
  const size_t i = index_of_thread();
  if (i < n && x[i] < 0) y[i] = 2 * x[i];
}
