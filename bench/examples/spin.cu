// A kernel whose duration is known, to check the stopwatch against. It waits for n nanoseconds:
//
//   gpubench run bench/examples/spin.cu --args n,out:1 --size 1e4,1e5,1e6 --block 1 --grid 1
__device__ unsigned long long nanoseconds() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin(unsigned duration, int* ran) {
  const unsigned long long start = nanoseconds();
  *ran = 1;
  while (nanoseconds() - start < duration) {
  }
}
