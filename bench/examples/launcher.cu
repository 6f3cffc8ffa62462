// The same two kernels, bare and inside a launcher that allocates and waits, as much real code
// does. Events bill the launcher for the host's time, and CUPTI does not:
//
//   gpubench run bench/examples/launcher.cu --timer cupti --verbose
//
// gpubench: --size 2^22
// gpubench: --data const float x[n]
// gpubench: --data float y[n]
// gpubench: --scratch float squares[n]
// gpubench: --call bare: fourth_power(x, squares, y, n)
// gpubench: --call launcher: allocate_and_wait(x, y, n)
__global__ void square(const float* x, float* y, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = x[i] * x[i];
}

void fourth_power(const float* x, float* squares, float* y, int n) {
  square<<<(n + 255) / 256, 256>>>(x, squares, n);
  square<<<(n + 255) / 256, 256>>>(squares, y, n);
}

void allocate_and_wait(const float* x, float* y, int n) {
  float* squares = nullptr;
  cudaMalloc(&squares, n * sizeof(float));
  fourth_power(x, squares, y, n);
  cudaDeviceSynchronize();
  cudaFree(squares);
}
