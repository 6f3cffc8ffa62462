#include "user/checking.hpp"

#include <algorithm>
#include <cmath>

#include "base/formatted.hpp"

namespace gpubench::user {
namespace {

/// Loose enough for a sum of millions of terms in another order.
double default_tolerance(Type type) {
  return type == Type::f64 ? 1e-10 : type == Type::f32 ? 1e-4 : 1e-2;
}

bool any_output_changed(const OperandList& operands) {
  return std::ranges::any_of(operands, [](const Operand& operand) {
    return !operand.is_input && operand.array.changes().first_difference != Scan::none;
  });
}

void compare_output(const Operand& operand, Elements expected, std::optional<double> tolerance,
                    Check& check) {
  const Elements found = operand.array.elements();
  const Scan right = scan(expected);
  const double relative =
      is_floating(found.type) ? tolerance.value_or(default_tolerance(found.type)) : 0;
  // A result near zero is usually a difference of larger terms, and carries their rounding errors.
  const double typical = right.magnitude / static_cast<double>(found.count);
  if (std::isfinite(right.sum))
    check.answer.expected = check.answer.expected.value_or(0) + right.sum;
  check.answer.tolerance = check.answer.tolerance.value_or(0) + 2 * relative * right.magnitude;

  const u64 at = scan(found, {{}, expected.data, relative, typical}).first_difference;
  if (at == Scan::none || check.fault) return;
  check.fault =
      formatted("{} of {} is {:.9g}, and the reference has {:.9g} (relative tolerance {:g})",
                operand.array.name_of_scalar(at), operand.name, element_at(found, at),
                element_at(expected, at), relative);
}

}  // namespace

std::optional<std::string> trespass(const OperandList& operands) {
  for (const auto& [name, is_input, array] : operands) {
    if (const auto where = array.overrun()) return formatted("{} was written {}", name, *where);
    if (const u64 at = is_input ? array.changes().first_difference : Scan::none; at != Scan::none)
      return formatted("{} is an input, but its {} was changed", name, array.name_of_scalar(at));
  }
  return std::nullopt;
}

Check check_operands(const OperandList& operands, const Reference& reference) {
  const OperandList& expected = reference.operands;
  Check check{.fault = trespass(operands),
              .has_reference = !expected.empty() && !reference.is_same_call};
  double sum = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_input) continue;
    sum += scan(operands[i].array.elements()).sum;
    if (check.has_reference)
      compare_output(operands[i], expected[i].array.elements(), reference.tolerance, check);
  }
  if (std::isfinite(sum)) check.answer.value = sum;
  if (check.fault || any_output_changed(operands)) return check;
  if (expected.empty() || any_output_changed(expected)) {
    check.fault = formatted(
        "the kernel changed no output; check --args, the launch shape and the kernel's bounds "
        "test{}",
        expected.empty() ? ". If it rightly leaves positive inputs alone, name a --reference" : "");
  } else {
    check.doubt =
        "neither the kernel nor its reference changed any output; check --args, unless they "
        "rightly leave positive inputs alone";
  }
  return check;
}

}  // namespace gpubench::user
