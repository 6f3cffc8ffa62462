// C = A × B four ways, all row-major. The lines below are the whole benchmark:
//
//   gpubench run bench/examples/matmul.cu
//
// gpubench: --size N=128,1024 -l cublas --flops 2*N*N*N
// gpubench: --data const float A[N*N]
// gpubench: --data const float B[N*N]
// gpubench: --data float C[N*N]
// gpubench: --call naive<<<cover(N, N), block>>>(A, B, C, N)
// gpubench: --call tiled<32><<<dim3((N+31)/32, (N+31)/32), dim3(32, 32)>>>(A, B, C, N)
// gpubench: --call cublas(A, B, C, N)
// gpubench: --cpu loop(A, B, C, N)
// gpubench: --block 32x8
#include <cublas_v2.h>

#include <algorithm>

// A thread for each element. It reads a whole row and a whole column from global memory.
__global__ void naive(const float* a, const float* b, float* c, size_t n) {
  const size_t column = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float dot = 0;
  for (size_t k = 0; k < n; ++k) dot += a[row * n + k] * b[k * n + column];
  c[row * n + column] = dot;
}

// A block stages one tile of each input in shared memory, where every value is used Tile times.
template <unsigned Tile>
__global__ void tiled(const float* a, const float* b, float* c, size_t n) {
  __shared__ float left[Tile][Tile];   // NOLINT(*-avoid-c-arrays)
  __shared__ float right[Tile][Tile];  // NOLINT(*-avoid-c-arrays)
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const size_t column = blockIdx.x * Tile + x;
  const size_t row = blockIdx.y * Tile + y;
  float dot = 0;
  for (size_t first = 0; first < n; first += Tile) {
    left[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
    right[y][x] = first + y < n && column < n ? b[(first + y) * n + column] : 0;
    __syncthreads();
    for (unsigned k = 0; k < Tile; ++k) dot += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = dot;
}

// cuBLAS is column-major, so it is asked for the transpose of the product. The first call, which
// makes the handle, is not timed.
void cublas(const float* a, const float* b, float* c, int n) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) cublasCreate(&handle);
  const float one = 1;
  const float zero = 0;
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}

// With k outside the columns, the inner loop runs along rows, and the compiler vectorises it.
void loop(const float* a, const float* b, float* c, size_t n) {
  std::fill_n(c, n * n, 0.F);
  for (size_t row = 0; row < n; ++row) {
    for (size_t k = 0; k < n; ++k) {
      for (size_t column = 0; column < n; ++column)
        c[row * n + column] += a[row * n + k] * b[k * n + column];
    }
  }
}
