// A matrix product with four things to tune. A block computes a TILE × TILE square of C, DEPTH
// terms at a time, and each of its threads keeps ROWS × COLUMNS elements of that square in
// registers.
//
//   gpubench run bench/examples/tunable.cu                # every combination
//   gpubench run bench/examples/tunable.cu --budget 32    # a search
//
// gpubench: --size N=2048 --flops 2*N*N*N
// gpubench: --data const float A[N*N]
// gpubench: --data const float B[N*N]
// gpubench: --data float C[N*N]
// gpubench: --call naive<<<dim3(N/32, N/8), dim3(32, 8)>>>(A, B, C, N)
// gpubench: --call tiled<<<dim3(N/TILE, N/TILE), dim3(TILE/COLUMNS, TILE/ROWS)>>>(A, B, C, N)
// gpubench: --variant tiled -D TILE=32,64,128 -D DEPTH=8,16,32 -D ROWS=1:8:x2 -D COLUMNS=1:8:x2
// gpubench: --where N % TILE == 0
// gpubench: --where TILE*TILE / (ROWS*COLUMNS) >= 64 && TILE*TILE / (ROWS*COLUMNS) <= 512
#ifndef TILE
#define TILE 64
#define DEPTH 16
#define ROWS 4
#define COLUMNS 4
#endif

// The first call is the reference. --variant leaves it out of the timing.
__global__ void naive(const float* a, const float* b, float* c, size_t n) {
  const size_t column = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  float dot = 0;
  for (size_t k = 0; k < n; ++k) dot += a[row * n + k] * b[k * n + column];
  c[row * n + column] = dot;
}

constexpr unsigned across = TILE / COLUMNS;  // threads
constexpr unsigned down = TILE / ROWS;
constexpr unsigned threads = across * down;

// NOLINTBEGIN(*-avoid-c-arrays)
__global__ void __launch_bounds__(threads)
    tiled(const float* a, const float* b, float* c, size_t n) {
  __shared__ float left[TILE][DEPTH + 1];
  __shared__ float right[DEPTH][TILE];
  a += n * blockIdx.y * TILE;
  b += size_t{blockIdx.x} * TILE;
  c += (n * blockIdx.y + blockIdx.x) * TILE;
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;

  float dots[ROWS][COLUMNS] = {};
  for (size_t first = 0; first < n; first += DEPTH) {
    for (unsigned i = y * across + x; i < TILE * DEPTH; i += threads) {
      left[i / DEPTH][i % DEPTH] = a[i / DEPTH * n + first + i % DEPTH];
      right[i / TILE][i % TILE] = b[(first + i / TILE) * n + i % TILE];
    }
    __syncthreads();
    for (unsigned k = 0; k < DEPTH; ++k) {
      for (unsigned row = 0; row < ROWS; ++row) {
        for (unsigned column = 0; column < COLUMNS; ++column)
          dots[row][column] += left[y + row * down][k] * right[k][x + column * across];
      }
    }
    __syncthreads();
  }
  for (unsigned row = 0; row < ROWS; ++row) {
    for (unsigned column = 0; column < COLUMNS; ++column)
      c[(y + row * down) * n + x + size_t{column} * across] = dots[row][column];
  }
}
// NOLINTEND(*-avoid-c-arrays)
