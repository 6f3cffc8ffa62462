// A program for `gpubench exec` to record: whole_program SIZE LAUNCHES ROUNDS
// It launches `add` on SIZE elements LAUNCHES times, and prints the seconds that took. Then it
// launches `churn`, whose time grows with ROUNDS, on two streams and from a graph.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "examples/add.cu"

__global__ void churn(float* out, int rounds) {
  auto x = static_cast<float>(threadIdx.x);
  for (int i = 0; i < rounds; ++i) x = fmaf(x, 0.999F, 1.0F);
  out[threadIdx.x] = x;
}

int main(int count, char** words) {
  if (count != 4) return 2;
  const auto number = [&](int i) { return static_cast<int>(std::strtol(words[i], nullptr, 10)); };
  const int size = number(1);
  const int launches = number(2);
  const int rounds = number(3);
  const size_t bytes = size * sizeof(double);
  std::vector<double> host(size, 1.5);
  double* a = nullptr;
  double* b = nullptr;
  double* sum = nullptr;
  float* churned = nullptr;
  for (double** array : {&a, &b, &sum}) cudaMalloc(array, bytes);
  cudaMalloc(&churned, 64 * sizeof(float));
  cudaMemcpy(a, host.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, a, bytes, cudaMemcpyDeviceToDevice);
  cudaMemset(sum, 0, bytes);

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) add<<<(size + 255) / 256, 256>>>(a, b, sum, size);
  cudaDeviceSynchronize();
  std::printf("%f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  for (cudaStream_t* stream : {&first, &second})
    cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 3; ++i) churn<<<1, 32, 0, first>>>(churned, rounds);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&ready, graph);
  for (int i = 0; i < 10; ++i) {
    cudaGraphLaunch(ready, first);
    churn<<<1, 32, 0, second>>>(churned + 32, rounds);
  }
  cudaDeviceSynchronize();
  cudaMemcpy(host.data(), sum, bytes, cudaMemcpyDeviceToHost);
  return cudaGetLastError() == cudaSuccess && host.back() == 3 ? 0 : 1;
}
