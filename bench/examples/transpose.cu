// A matrix transpose, where the shape of a block decides the speed. --block is an axis only of the
// call that uses it:
//
//   gpubench run bench/examples/transpose.cu
//
// gpubench: --size rows=4096 --size columns=2*rows
// gpubench: --data const float in[rows*columns]
// gpubench: --data float out[columns*rows]
// gpubench: --cpu loop(in, out, rows, columns)
// gpubench: --call direct<<<cover(columns, rows), block>>>(in, out, rows, columns)
// gpubench: --call staged<<<dim3((columns+31)/32, (rows+31)/32), dim3(32, 8)>>>(in, out, rows, columns)
// gpubench: --block 256,32x8,16x16,8x32,4x64
#include <cstddef>

void loop(const float* in, float* out, size_t rows, size_t columns) {
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column)
      out[column * rows + row] = in[row * columns + column];
  }
}

// A wide block reads well and writes badly, and a tall one does the reverse.
__global__ void direct(const float* in, float* out, size_t rows, size_t columns) {
  const size_t column = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

// The tile is turned in shared memory, so both sides go along rows. The spare column puts each
// element of a column in a bank of its own.
__global__ void staged(const float* in, float* out, size_t rows, size_t columns) {
  constexpr size_t side = 32;
  __shared__ float tile[side][side + 1];  // NOLINT(*-avoid-c-arrays)
  const size_t left = blockIdx.x * side;
  const size_t top = blockIdx.y * side;
  const unsigned x = threadIdx.x;
  for (unsigned step = 0; step < side; step += 8) {
    const unsigned y = threadIdx.y + step;
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  }
  __syncthreads();
  for (unsigned step = 0; step < side; step += 8) {
    const unsigned y = threadIdx.y + step;
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}
