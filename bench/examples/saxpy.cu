// An ordinary CUDA program. gpubench times its kernel as it is, and never runs its main():
//
//   gpubench run bench/examples/saxpy.cu --block 32:1024:32
#include <cstdio>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1 << 20;
  float* x = nullptr;
  float* y = nullptr;
  if (cudaMallocManaged(&x, n * sizeof(float)) != cudaSuccess) return 1;
  if (cudaMallocManaged(&y, n * sizeof(float)) != cudaSuccess) return 1;
  for (int i = 0; i < n; ++i) x[i] = y[i] = 1;
  saxpy<<<(n + 255) / 256, 256>>>(n, 2, x, y);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  std::printf("y[0] = %g\n", y[0]);
}
