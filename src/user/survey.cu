#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <vector>

#include "gpu/memory.hpp"
#include "kernels/common/block_sum.cuh"
#include "kernels/common/random.hpp"
#include "user/survey.hpp"

namespace gpubench::user {
namespace {

constexpr u32 survey_block = 256;
constexpr u32 most_survey_blocks = 2048;

/// Calls visit with a null pointer to the scalar's C++ type.
template <class Visit>
auto with_type(Type scalar, Visit visit) {
  switch (scalar) {
    case Type::i8:
      return visit(static_cast<std::int8_t*>(nullptr));
    case Type::u8:
      return visit(static_cast<std::uint8_t*>(nullptr));
    case Type::boolean:
      return visit(static_cast<bool*>(nullptr));
    case Type::i16:
      return visit(static_cast<std::int16_t*>(nullptr));
    case Type::u16:
      return visit(static_cast<std::uint16_t*>(nullptr));
    case Type::i32:
      return visit(static_cast<i32*>(nullptr));
    case Type::u32:
      return visit(static_cast<u32*>(nullptr));
    case Type::i64:
      return visit(static_cast<i64*>(nullptr));
    case Type::u64:
      return visit(static_cast<u64*>(nullptr));
    case Type::f16:
      return visit(static_cast<__half*>(nullptr));
    case Type::bf16:
      return visit(static_cast<__nv_bfloat16*>(nullptr));
    case Type::f32:
      return visit(static_cast<float*>(nullptr));
    default:
      return visit(static_cast<double*>(nullptr));
  }
}

template <class T>
HOST_DEVICE double to_double(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return static_cast<float>(value);
  }
}

/// What an array should hold: another array if there is one, or else a pattern.
template <class T>
struct Expectation {
  const T* array = nullptr;
  bool random = false;
  u64 key = 0;
  double relative = 0;
  double floor = 0;

  [[nodiscard]] __device__ T at(u64 i) const {
    if (array != nullptr) return array[i];
    if (!random) return static_cast<T>(0.0F);
    if constexpr (std::is_integral_v<T>) {
      const i32 whole = RandomSequence{Values::whole_numbers, key}.at<i32>(i);
      if constexpr (std::is_same_v<T, bool>)
        return whole % 2 == 0;
      else
        return static_cast<T>(std::is_same_v<T, std::int8_t> ? 1 + whole % 127 : whole);
    } else {
      using Drawn = std::conditional_t<std::is_same_v<T, double>, double, float>;
      return static_cast<T>(RandomSequence{Values::one_to_two, key}.at<Drawn>(i));
    }
  }

  [[nodiscard]] __device__ bool accepts(T value, u64 i) const {
    if constexpr (std::is_integral_v<T>) {
      return value == at(i);
    } else {
      const double found = to_double(value);
      const double right = to_double(at(i));
      return found == right || (isfinite(right) && fabs(found - right) <= relative * fmax(fabs(right), floor));
    }
  }
};

template <class T>
Expectation<T> expecting(Pattern pattern) {
  return {.random = pattern.has_value(), .key = pattern.value_or(0)};
}

template <class T>
__global__ void fill_scalars(T* array, u64 count, Expectation<T> pattern) {
  for (u64 i = thread_index(); i < count; i += thread_count()) array[i] = pattern.at(i);
}

/// Fills in a survey for each block. They come in empty.
template <class T>
__global__ void survey_scalars(const T* array, u64 count, Expectation<T> expected, Survey* surveys) {
  Survey mine;
  for (u64 i = thread_index(); i < count; i += thread_count()) {
    const double value = to_double(array[i]);
    mine.sum += value;
    mine.magnitude += isfinite(value) ? fabs(value) : 0;
    if (mine.first_difference == Survey::none && !expected.accepts(array[i], i)) mine.first_difference = i;
  }
  Survey& ours = surveys[blockIdx.x];
  if (mine.first_difference != Survey::none) {
    atomicMin(reinterpret_cast<unsigned long long*>(&ours.first_difference), mine.first_difference);
  }
  const double sum = block_sum(mine.sum);
  __syncthreads();
  const double magnitude = block_sum(mine.magnitude);
  if (threadIdx.x == 0) {
    ours.sum = sum;
    ours.magnitude = magnitude;
  }
}

template <class T>
Survey survey(Scalars scalars, Expectation<T> expected) {
  const u32 grid = std::min(grid_for(scalars.count, survey_block), most_survey_blocks);
  std::vector<Survey> parts(grid);
  const auto on_device = gpu::allocate_array<Survey>(Memory::device, grid);
  gpu::copy_now(on_device.get(), parts.data(), grid * sizeof(Survey));
  survey_scalars<<<grid, survey_block, 0, gpu::current_device().stream>>>(static_cast<const T*>(scalars.data),
                                                                          scalars.count, expected, on_device.get());
  gpu::check_launch();
  gpu::copy_now(parts.data(), on_device.get(), grid * sizeof(Survey));
  Survey whole;
  for (const Survey& part : parts) {
    whole = {std::min(whole.first_difference, part.first_difference), whole.sum + part.sum,
             whole.magnitude + part.magnitude};
  }
  return whole;
}

}  // namespace

void fill(Scalars scalars, Pattern pattern) {
  with_type(scalars.type, [&]<class T>(T* /*type*/) {
    fill_scalars<<<grid_for(scalars.count, 8 * survey_block), survey_block, 0, gpu::current_device().stream>>>(
        static_cast<T*>(scalars.data), scalars.count, expecting<T>(pattern));
  });
  gpu::check_launch();
}

Survey survey_against_pattern(Scalars scalars, Pattern pattern) {
  return with_type(scalars.type, [&]<class T>(T* /*type*/) { return survey(scalars, expecting<T>(pattern)); });
}

Survey survey_against(Scalars scalars, const void* expected, double relative, double floor) {
  return with_type(scalars.type, [&]<class T>(T* /*type*/) {
    return survey(scalars,
                  Expectation<T>{.array = static_cast<const T*>(expected), .relative = relative, .floor = floor});
  });
}

double scalar_at(Scalars scalars, u64 index) {
  return with_type(scalars.type, [&]<class T>(T* /*type*/) {
    T value{};
    gpu::copy_now(&value, static_cast<const T*>(scalars.data) + index, sizeof value);
    return to_double(value);
  });
}

}  // namespace gpubench::user
