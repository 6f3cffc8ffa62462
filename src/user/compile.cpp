#include "user/compile.hpp"

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "host/files.hpp"
#include "host/process.hpp"
#include "host/signals.hpp"

namespace gpubench::user {
namespace {

namespace fs = std::filesystem;
using host::extension_of;
using host::is_code_file;

std::string not_a_flag(const std::string& path) {
  return path.starts_with('-') ? "./" + path : path;
}

/// We start nvcc with no shell, but nvcc starts its own stages through one, in double quotes.
void require_inert(const std::string& word) {
  if (const size_t at = word.find_first_of("$`\"\\\n"); at != std::string::npos) {
    throw InputError(formatted(
        "'{}' holds a {}, which nvcc would hand to a shell; rename it or put it in the source",
        word, word[at]));
  }
}

/// The text of the intermediate file that nvcc kept with this ending.
std::string kept_file(const fs::path& folder, std::string_view ending) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().string().ends_with(ending)) return host::read_file(entry.path());
  }
  return "";
}

/// An extern "C" kernel's symbol says nothing of its types, but the launch stub that nvcc writes
/// for the host is named after the mangled name that it would have had.
std::string mangled_name_in(const std::string& stubs, const std::string& name) {
  const std::string prefix = "__device_stub_";
  const size_t at = stubs.find(formatted("{}_Z{}{}", prefix, name.size(), name));
  if (at == std::string::npos) return "";
  return stubs.substr(at + prefix.size(), stubs.find('(', at) - at - prefix.size());
}

/// nvcc's Make rule has the source on its first line, and then a header on each. It also lists the
/// names in #line directives, which need not be files.
Strings headers_in(const std::string& rule) {
  Strings headers;
  const Strings lines = split(rule, '\n');
  for (std::string line : std::span(lines).subspan(1)) {
    std::erase(line, '\\');  // before a space, or at the line's end
    if (fs::is_regular_file(trimmed(line))) headers.emplace_back(trimmed(line));
  }
  return headers;
}

/// A failure that is the machine's must not be blamed on the user's file.
void require_sound_toolchain(int code, const std::string& log,
                             const host::TemporaryFolder& folder) {
  folder.require_room();
  if (code > exit_code::signal_base && code < 255)
    throw EnvironmentError(formatted("nvcc was ended by signal {}; is the host short of memory?",
                                     code - exit_code::signal_base));
  for (const char* symptom :
       {"No space left", "File too large", "File size limit", "quota exceeded"}) {
    if (log.find(symptom) != std::string::npos) folder.refuse(symptom);
  }
  for (const char* symptom : {"out of memory", "memory exhausted", "Killed", "host compiler",
                              "unsupported GNU version"}) {
    if (log.find(symptom) != std::string::npos)
      throw EnvironmentError("nvcc cannot work on this machine:\n" + log);
  }
}

/// The flag that compiles for this GPU alone, or nothing if the user's own flags choose. From 9.0
/// on, a GPU's own instructions, such as wgmma, are only in the target whose name ends in "a".
Strings target_flags(const UserSource& source, const std::optional<std::string>& architecture) {
  const auto chooses = [](const std::string& flag) {
    return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") ||
           flag.starts_with("-gencode") || flag.starts_with("--generate-code");
  };
  if (std::ranges::any_of(source.compiler_flags, chooses)) return {};
  const std::string target = architecture.value_or("90");
  // Not -arch=sm_90a, which also asks for PTX without those instructions.
  return {formatted("-gencode=arch=compute_{0}{1},code=sm_{0}{1}", target,
                    std::stoi(target) >= 90 ? "a" : "")};
}

Strings nvcc_command(const UserSource& source, const Params& definitions,
                     const std::optional<std::string>& architecture) {
  Strings words{"nvcc", "-cubin", "-x", "cu", not_a_flag(source.path)};
  // As the main file, a header would be warned about its #pragma once.
  if (extension_of(source.path).find('h') != std::string::npos)
    words.insert(words.end() - 1, {"/dev/null", "-include"});
  std::ranges::move(target_flags(source, architecture), std::back_inserter(words));
  for (const auto& [name, value] : definitions) words.push_back(formatted("-D{}={}", name, value));
  words.insert(words.end(), source.compiler_flags.begin(), source.compiler_flags.end());
  for (const std::string& word : words) require_inert(word);
  return words;
}

Binary compile_source(const UserSource& source, const Params& definitions,
                      const std::optional<std::string>& architecture) {
  const host::TemporaryFolder folder;
  Strings words = nvcc_command(source, definitions, architecture);
  words.insert(words.end(),
               {"--keep", "--keep-dir", folder.path_of(""), "-o", folder.path_of("kernels.cubin"),
                "-MD", "-MF", folder.path_of("rule")});
  const auto code = host::run_program(words, folder.path_of("log"));
  if (!code) {
    throw EnvironmentError(
        "nvcc is not on the PATH. Add the CUDA Toolkit's bin folder (often /usr/local/cuda/bin), "
        "or give a .cubin or "
        ".ptx file");
  }
  host::stop_if_signalled();
  const std::string log = host::read_file(folder.path_of("log"));
  if (code != 0) {
    require_sound_toolchain(*code, log, folder);
    throw InputError(formatted("{} did not compile{}{}:\n{}", source.path,
                               definitions.empty() ? "" : " with ", describe(definitions), log));
  }
  std::vector<Symbol> symbols = ptx_symbols(kept_file(folder.path_of(""), ".ptx"));
  const std::string stubs = kept_file(folder.path_of(""), ".stub.c");
  for (Symbol& symbol : symbols) symbol.mangled = mangled_name_in(stubs, symbol.name);
  return {host::read_file(folder.path_of("kernels.cubin")), symbols, log,
          headers_in(host::read_file(folder.path_of("rule")))};
}

}  // namespace

Binary compile(const UserSource& source, const Params& definitions,
               const std::optional<std::string>& architecture) {
  const std::string contents = host::read_file(not_a_flag(source.path));
  const std::string extension = extension_of(source.path);
  if (extension != ".cubin") require_plain_text(contents, source.path);
  if (!is_code_file(source.path))
    throw InputError(source.path +
                     ": expected a .cu, .ptx or .cubin file, or a C++ source or header");
  if (extension != ".ptx" && extension != ".cubin")
    return compile_source(source, definitions, architecture);
  if (!definitions.empty() || !source.compiler_flags.empty()) {
    throw InputError(source.path +
                     " is compiled already; -D, -I and --nvcc-flag apply only to a .cu file");
  }
  if (extension == ".ptx") return {contents, ptx_symbols(contents)};
  if (!contents.starts_with("\177ELF"))
    throw InputError(source.path + " is not a cubin; make one with nvcc -cubin");
  return {contents};
}

std::string sha256_of(const Strings& paths) {
  const host::TemporaryFolder folder;
  std::string contents;
  for (const std::string& path : paths) contents += host::read_file(not_a_flag(path));
  host::Destination("", folder.path_of("all")).write(contents);
  if (host::run_program({"sha256sum", "--zero", folder.path_of("all")}, folder.path_of("sum")) !=
      0) {
    throw EnvironmentError("sha256sum could not hash " + some_of(paths, 1));
  }
  return host::read_file(folder.path_of("sum")).substr(0, 64);
}

}  // namespace gpubench::user
