// The built-in `add`'s textbook kernel, as a file. The two should take the same time.
__global__ void add(const double* a, const double* b, double* c, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
