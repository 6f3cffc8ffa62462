// A chain of dependent multiply-adds, which takes about 20 µs on an H100. It settles on 2x long
// before it ends, so a few more STEPS change its time and not its answer. chain_slower.cu has 2%
// more time.
//
//   gpubench run bench/examples/chain_slower.cu --against bench/examples/chain.cu --size 4096
//   --threshold 1
#ifndef STEPS
#define STEPS 8000
#endif

__global__ void chain(const float* x, float* y, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= n) return;
  const float term = x[i];
  float total = 0;
#pragma unroll 100
  for (int step = 0; step < STEPS; ++step) total = fmaf(total, 0.5f, term);
  y[i] = total;
}
