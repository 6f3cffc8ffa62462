#include "user/program.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/formatted.hpp"

namespace gpubench::user {

Extents Program::extents_of(const Task& task) const {
  const Case& asked = task.asked;
  const u32 block = asked.launch.block.value_or(256);
  if (!asked.launch.blocks_per_sm)
    return {asked.job.size, block,
            asked.launch.grid ? *asked.launch.grid : divide_up(asked.job.size, block)};
  const auto known = sms.find(task.device.value_or(0));
  return {asked.job.size, block,
          u64{*asked.launch.blocks_per_sm} * (known == sms.end() ? 1 : known->second)};
}

const Signature& find_kernel(const std::vector<Signature>& signatures,
                             const std::optional<std::string>& name, std::string_view flag,
                             const std::string& file) {
  if (signatures.empty()) {
    throw InputError(
        file + " has no kernel. A template counts only once the file launches or instantiates it");
  }
  std::vector<const Signature*> matches;
  std::vector<const Signature*> abbreviated;
  Strings names;
  std::string listing;
  for (const Signature& signature : signatures) {
    const std::string& distinct = names.emplace_back(distinct_name(signature, signatures));
    listing += formatted(
        "\n  {}{}", signature.text(),
        distinct == signature.symbol && distinct != signature.name ? "  as " + distinct : "");
    if (!name || *name == signature.symbol || same_name(*name, signature.name))
      matches.push_back(&signature);
    if (name && (abbreviates(*name, signature.name) || abbreviates(*name, signature.text())))
      abbreviated.push_back(&signature);
  }
  if (matches.empty()) matches = abbreviated;
  if (matches.size() == 1) return *matches[0];
  if (!name)
    throw InputError(
        formatted("{} has {} kernels; choose with {}:{}", file, signatures.size(), flag, listing));
  if (matches.empty()) {
    throw InputError(formatted("{} '{}': {} has no such kernel{}\nIt has:{}", flag, *name, file,
                               suggestion(*name, names), listing));
  }
  throw InputError(formatted("{} '{}' fits {} kernels of {}; name one in full:{}", flag, *name,
                             matches.size(), file, listing));
}

std::string distinct_name(const Signature& signature, const std::vector<Signature>& signatures) {
  if (std::ranges::count(signatures, signature.name_without_template(),
                         &Signature::name_without_template) == 1) {
    return signature.name_without_template();
  }
  return std::ranges::count(signatures, signature.name, &Signature::name) == 1 ? signature.name
                                                                               : signature.symbol;
}

}  // namespace gpubench::user
