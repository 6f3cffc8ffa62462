// What the default input cannot show: the variants on data outside its ranges, and on mixed
// pointers.
#include <algorithm>
#include <numeric>
#include <random>

#include "gpu/memory.hpp"
#include "gpu/stream.hpp"
#include "harness.hpp"
#include "kernels/pi/variants.hpp"
#include "kernels/sum/variants.hpp"
#include "kernels/transfer/staging.hpp"

namespace gpubench {
namespace {

template <class T>
KernelSpec<T> spec_of(const std::string& kernel) {
  const std::vector<Builtin> all = builtins();
  const std::vector<AnyKernelSpec>& specs = std::ranges::find(all, kernel, &Builtin::name)->specs;
  return std::get<KernelSpec<T>>(*std::ranges::find_if(
      specs, [](const AnyKernelSpec& any) { return std::holds_alternative<KernelSpec<T>>(any); }));
}

/// The code of a kernel's variants that run on the GPU, or on the CPU.
template <class Code, class T>
std::vector<Code> variants_of(const KernelSpec<T>& spec) {
  std::vector<Code> found;
  for (const VariantSpec<T>& variant : spec.variants) {
    if (const Code* code = std::get_if<Code>(&variant.code)) found.push_back(*code);
  }
  EXPECT_FALSE(found.empty());
  return found;
}

template <class T>
GpuVariant<T> gpu_variant(const std::string& kernel, std::string_view name = "tuned") {
  return std::get<GpuVariant<T>>(spec_of<T>(kernel).variant(name).code);
}

template <class T>
std::shared_ptr<T> array_of(Memory memory, const std::vector<T>& values) {
  auto array = gpu::allocate_array<T>(memory, values.size());
  gpu::copy_now(array.get(), values.data(), values.size() * sizeof(T));
  return array;
}

template <class T>
void run_staged(const Operands<T>& data, GpuVariant<T> variant) {
  const BoundCase staged =
      stage(data, variant, {.size = data.size, .repeat = data.repeat}, Transfers::tuned);
  staged.run();
  gpu::wait_for(gpu::current_device().stream);
}

template <class T>
Total<T> gpu_total(GpuVariant<T> variant, const std::vector<T>& values, Memory memory) {
  const auto array = array_of(memory, values);
  Total<T> total{};
  run_staged<T>({.a = array.get(), .total = &total, .size = values.size()}, variant);
  return total;
}

std::vector<i32> any_integers() {
  std::mt19937 random(1);
  std::vector<i32> values(3'000'017);
  for (i32& value : values) value = static_cast<i32>(random());
  std::fill_n(values.begin(), 100'000, INT32_MIN);
  return values;
}

TEST(OtherData, CpuSumsIntegersOfAnySignAndSize) {
  const std::vector<i32> values = any_integers();
  const KernelSpec<i32> sum = spec_of<i32>("sum");
  for (const CpuVariant<i32> variant : variants_of<CpuVariant<i32>>(sum)) {
    EXPECT_EQ(variant({.a = values.data(), .size = values.size()}, 0, values.size()),
              std::accumulate(values.begin(), values.end(), i64{0}));
  }
}

TEST(OtherData, GpuSumsIntegersOfAnySignAndSize) {
  REQUIRE_GPU();
  const std::vector<i32> values = any_integers();
  const KernelSpec<i32> sum = spec_of<i32>("sum");
  for (const GpuVariant<i32> variant : variants_of<GpuVariant<i32>>(sum)) {
    EXPECT_EQ(gpu_total(variant, values, Memory::device),
              std::accumulate(values.begin(), values.end(), i64{0}));
  }
}

// cpu-simd adds their halves in 32 bits, for stretches of 2^16.
TEST(OtherData, CpuSumsWholeStretchesOfExtremeIntegers) {
  for (const CpuVariant<i32> variant : variants_of<CpuVariant<i32>>(spec_of<i32>("sum"))) {
    for (const i32 extreme : {INT32_MIN, -1, INT32_MAX}) {
      const std::vector values((1 << 17) + 1, extreme);
      EXPECT_EQ(variant({.a = values.data(), .size = values.size()}, 0, values.size()),
                std::ssize(values) * extreme);
    }
  }
}

// Two blocks, a resident grid, and a block for each tile. Each launch leaves its words for the
// next.
TEST(OtherData, TunedSumsExtremeIntegersInLaunchAfterLaunch) {
  REQUIRE_GPU();
  constexpr u64 launches = 2000;
  for (const i32 extreme : {INT32_MIN, -1, INT32_MAX}) {
    for (const u64 size : {8193, 1 << 22, (1 << 24) + 1}) {
      const auto values = array_of(Memory::device, std::vector(size, extreme));
      std::vector<i64> found(launches, 7);
      const auto totals = array_of(Memory::device, found);
      const Launcher<i32> tuned = gpu_variant<i32>("sum")({.size = size});
      for (u64 i = 0; i < launches; ++i) {
        tuned.enqueue({.a = values.get(), .total = totals.get() + i, .size = size},
                      gpu::current_device().stream);
      }
      gpu::copy_now(found.data(), totals.get(), launches * sizeof(i64));
      EXPECT_EQ(found, std::vector(launches, static_cast<i64>(size) * extreme));
    }
  }
}

// A block for each tile, of which there are more than the words can count. Blocks of one thread use
// a CountedSum, and blocks of two a PolledSum.
TEST(OtherData, TunedSumsExtremeIntegersInOverAMillionBlocks) {
  REQUIRE_GPU();
  constexpr u64 size = (1 << 26) + 65;
  for (const i32 extreme : {INT32_MIN, -1, INT32_MAX}) {
    const auto values = array_of(Memory::device, std::vector(size, extreme));
    for (const u32 block : {1, 2}) {
      i64 found = 7;
      const auto total = array_of(Memory::device, std::vector{found});
      gpu_variant<i32>("sum")({.size = size, .block = block, .grid = 1 << 22})
          .enqueue({.a = values.get(), .total = total.get(), .size = size},
                   gpu::current_device().stream);
      gpu::copy_now(&found, total.get(), sizeof found);
      EXPECT_EQ(found, static_cast<i64>(size) * extreme) << "block " << block;
    }
  }
}

TEST(OtherData, CubsWayForCardsWithSlowF64IsRightOnAnyCard) {
  REQUIRE_GPU();
  for (const auto& [name, code] :
       {std::pair{"sum", &sum::with_cub_in_groups}, {"pi", &pi::with_cub_in_groups}}) {
    KernelSpec<float> spec = spec_of<float>(name);
    spec.variants = {{"cub", code}};
    expect_status(
        measure_axes(make_benchmark({.name = name, .specs = {spec}}),
                     {.sizes = {1, 3, 16, 31, 65537, (1 << 24) + 1}, .variants = {"cub"}}),
        Status::ok);
  }
}

TEST(OtherData, TunedTotalsAreTheSameBitForBitInEveryRun) {
  REQUIRE_GPU();
  std::mt19937_64 random(2);
  std::vector<double> values(30'000'017);  // so many that block 0 is not the one that collects
  for (double& value : values) value = std::normal_distribution<double>(0, 1e6)(random);
  const GpuVariant<double> tuned = gpu_variant<double>("sum");
  for (const Memory memory : {Memory::device, Memory::pageable}) {
    const double first = gpu_total(tuned, values, memory);
    EXPECT_NEAR(first, static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L)),
                1e-3);
    for (int run = 0; run < 5; ++run) EXPECT_EQ(gpu_total(tuned, values, memory), first);
  }
}

TEST(OtherData, TheNanThatMarksAnEmptySlotDoesNotHangTheSum) {
  REQUIRE_GPU();
  const std::vector<double> values(100'000, std::bit_cast<double>(u64{INT64_MAX}));
  EXPECT_TRUE(std::isnan(gpu_total(gpu_variant<double>("sum"), values, Memory::device)));
}

// With y in x's place, three real passes give x to the eighth.
TEST(OtherData, RepeatRecomputesOnTheCpu) {
  const KernelSpec<double> square = spec_of<double>("square");
  for (const CpuVariant<double> variant : variants_of<CpuVariant<double>>(square)) {
    std::vector<double> values(1001, 2);
    variant({.a = values.data(), .out = values.data(), .size = values.size(), .repeat = 3}, 0,
            values.size());
    EXPECT_EQ(values, std::vector<double>(1001, 256));
  }
}

TEST(OtherData, RepeatRecomputesOnTheGpu) {
  REQUIRE_GPU();
  for (const GpuVariant<double> variant :
       {gpu_variant<double>("square", "textbook"), gpu_variant<double>("square")}) {
    std::vector<double> values(1001, 2);
    run_staged<double>(
        {.a = values.data(), .out = values.data(), .size = values.size(), .repeat = 3}, variant);
    EXPECT_EQ(values, std::vector<double>(1001, 256));
  }
}

TEST(OtherData, EachPointersKindIsFoundAtRunTime) {
  REQUIRE_GPU();
  for (const Memory memory : {Memory::device, Memory::pinned, Memory::pageable, Memory::managed}) {
    const auto a = array_of(memory, std::vector<float>(1001, 1));
    EXPECT_EQ(gpu::locate(a.get() + 5).memory, memory);
    const auto b = array_of(Memory::managed, std::vector<float>(1001, -3));
    std::vector<float> c(1001);
    run_staged<float>({.a = a.get(), .b = b.get(), .out = c.data(), .size = c.size()},
                      gpu_variant<float>("add"));
    EXPECT_EQ(c, std::vector<float>(1001, -2));
  }
}

}  // namespace
}  // namespace gpubench
