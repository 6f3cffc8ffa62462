#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "gpu/device.hpp"
#include "host/facts.hpp"
#include "host/threads.hpp"
#include "model/argument_spelling.hpp"
#include "user/compile.hpp"
#include "user/program.hpp"
#include "user/source.hpp"

namespace gpubench::user {
namespace {

using Architecture = std::optional<std::string>;

class Loader {
 public:
  Loader(const UserSource& source, const Axes& axes) : source_(source), axes_(axes) {
    program_->tolerance = source.tolerance;
    if (source.shared) program_->shared = parse_shared(*source.shared);
    // A file that fixes its block size is run with that one block, and its reference needs it too.
    if (axes.blocks.size() == 1) program_->reference_block = static_cast<u32>(axes.blocks[0]);
    find_devices();
  }

  UserCatalog load() {
    for (const auto& [architecture, devices] : devices_) {
      std::vector<Binary> binaries(source_.definitions.size());
      host::in_parallel(binaries.size(), 1, host::usable_threads(),
                        [&, target = architecture](host::Share share) {
                          for (u64 i = share.first; i < share.end; ++i)
                            binaries[i] = compile(source_, source_.definitions[i], target);
                        });
      for (size_t i = 0; i < binaries.size(); ++i)
        add_build(source_.definitions[i], binaries[i], devices);
    }
    UserCatalog catalog{
        .sha256 = sha256_of({source_.path}), .headers = headers_, .notices = notices_};
    if (!headers_.empty()) catalog.headers_sha256 = sha256_of(headers_);
    for (const std::string& name : names_)
      catalog.kernels.push_back(make_kernel_benchmark(name, arguments_of(name), program_));
    return catalog;
  }

 private:
  /// --args and --shared, as the case records them. A type that the signature gives anyway is left
  /// out.
  [[nodiscard]] Params arguments_of(const std::string& name) const {
    Params arguments;
    if (source_.shared) arguments["shared"] = canonical_shared(*source_.shared);
    if (!source_.args) return arguments;
    Strings items = split(*source_.args, ',');
    const Signature& signature = program_->builds.begin()->second.kernels.at(name).signature;
    for (size_t i = 0; i < items.size(); ++i)
      items[i] = canonical_args(items[i], !signature.parameters.at(i).type);
    arguments["args"] = join(items, ",");
    return arguments;
  }

  void find_devices() {
    for (const u64 index : axes_.devices) {
      try {
        const gpu::Device& device = gpu::open_device(static_cast<u32>(index));
        program_->sms[static_cast<u32>(index)] = device.sms;
        devices_[formatted("{}{}", gpu::attribute(cudaDevAttrComputeCapabilityMajor, device.index),
                           gpu::attribute(cudaDevAttrComputeCapabilityMinor, device.index))]
            .push_back(static_cast<u32>(index));
      } catch (const CaseSkipped& skip) {
        why_no_gpu_ = skip.what();  // its cases will be skipped
      }
    }
    if (devices_.empty()) devices_[std::nullopt] = {};
  }

  void add_build(const Params& definitions, const Binary& binary, const std::vector<u32>& devices) {
    Build& build = program_->builds[definitions];
    for (const u32 device : devices) {
      gpu::open_device(device);
      build.cubins[device] = std::make_shared<Cubin>(binary.image, source_.path);
    }
    if (!binary.symbols && devices.empty())
      throw EnvironmentError("reading a cubin takes a GPU, but " + why_no_gpu_);
    std::vector<Signature> signatures;
    for (const Symbol& symbol :
         binary.symbols ? *binary.symbols : build.cubins.at(devices[0])->symbols()) {
      signatures.push_back(signature_of(symbol));
    }
    add_notice(binary.warnings);
    for (const std::string& header : binary.headers) {
      if (known_headers_.insert(header).second) headers_.push_back(header);
    }
    choose_kernels(build, signatures);
  }

  void choose_kernels(Build& build, std::vector<Signature> signatures) {
    const std::vector<Signature> all = signatures;
    if (source_.reference)
      build.reference = plan_call(find_kernel(all, source_.reference, "--reference", source_.path));
    std::vector<std::optional<std::string>> wanted;
    if (source_.kernels)
      std::ranges::move(split_outside_brackets(*source_.kernels), std::back_inserter(wanted));
    if (wanted.empty()) {
      wanted.emplace_back();
      // With no --kernel, neither the reference nor what CUB's and Thrust's headers bring is a
      // candidate.
      std::erase_if(signatures, [&](const Signature& s) {
        return s.name.starts_with("cub::") || s.name.starts_with("thrust::") ||
               (build.reference && s.symbol == build.reference->signature.symbol);
      });
      if (signatures.empty()) signatures = all;
    }

    Strings names;
    for (const auto& name : wanted) {
      const Signature& signature = find_kernel(signatures, name, "--kernel", source_.path);
      const auto [entry, is_new] =
          build.kernels.insert_or_assign(distinct_name(signature, all), plan_call(signature));
      if (std::ranges::count(names, entry->first) == 0) names.push_back(entry->first);
      if (build.reference) require_same_arrays(entry->second, *build.reference);
    }
    if (!names_.empty() && names != names_)
      throw InputError(source_.path +
                       " has other kernels with other -D values; choose with --kernel");
    names_ = names;
  }

  Call plan_call(const Signature& signature) {
    if (signature.indexing == Indexing::two_dimensional) {
      throw InputError(
          formatted("{} is indexed in two dimensions, by blockIdx.y and threadIdx.y; only "
                    "one-dimensional launches are made",
                    signature.name));
    }
    if (signature.indexing == Indexing::unclear) {
      add_notice(
          formatted("{} reads a y or z index. The launch is one-dimensional, so those are 0; if it "
                    "needs more, it will "
                    "do only part of its work",
                    signature.name));
    }
    if (signature.uses_dynamic_shared.value_or(false) && !source_.shared)
      add_notice(formatted("{} declares dynamic shared memory, and gets none; {}", signature.name,
                           shared_advice));
    Call call{signature, plan_arguments(signature, source_.args)};
    require_fit(signature, call.arguments, largest_extents());
    add_notice(explain(signature, call.arguments) +
               (source_.args ? "" : " (a guess; --args overrides it)"));
    return call;
  }

  [[nodiscard]] Extents largest_extents() const {
    const auto most = [](const std::vector<u64>& values, u64 otherwise) {
      return values.empty() ? otherwise : std::ranges::max(values);
    };
    const u64 size = most(axes_.sizes, Benchmark{}.default_size);
    u64 grid = most(axes_.grids,
                    divide_up(size, axes_.blocks.empty() ? 256 : std::ranges::min(axes_.blocks)));
    if (!axes_.blocks_per_sm.empty()) grid = 1;
    for (const auto& [device, sms] : program_->sms)
      grid = std::max(grid, sms * most(axes_.blocks_per_sm, 0));
    return {size, static_cast<u32>(most(axes_.blocks, 256)), grid};
  }

  static void require_same_arrays(const Call& kernel, const Call& reference) {
    const auto arrays = [](const Call& call) {
      std::vector<std::tuple<Role, Type, u32>> found;
      for (const Argument& argument : call.arguments) {
        if (argument.is_array())
          found.emplace_back(argument.role, argument.type.scalar, argument.type.lanes);
      }
      return found;
    };
    if (arrays(kernel) == arrays(reference)) return;
    throw InputError(formatted("--reference {} does not take the same arrays as {}",
                               reference.signature.text(), kernel.signature.text()));
  }

  void add_notice(const std::string& text) {
    if (!text.empty() && std::ranges::count(notices_, text) == 0) notices_.push_back(text);
  }

  const UserSource& source_;
  const Axes& axes_;
  std::shared_ptr<Program> program_ = std::make_shared<Program>();
  std::map<Architecture, std::vector<u32>> devices_;
  std::string why_no_gpu_;
  Strings names_;
  Strings notices_;
  Strings
      headers_;  // in the order met, which unlike that of their paths is the same on every machine
  std::set<std::string> known_headers_;
};

}  // namespace

UserCatalog load(const UserSource& source, const Axes& axes) { return Loader(source, axes).load(); }

}  // namespace gpubench::user
