// Reading whole files, and writing them so that no failure leaves half of one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gpubench::host {

/// The whole file; `-` is standard input. Throws an InputError that names the path, also for a file
/// past the size limit.
std::string read_file(const std::string& path);

/// With its dot, in lower case.
std::string extension_of(const std::string& path);

/// Whether its name is that of a file that `run` takes.
bool is_code_file(const std::string& path);

/// Somewhere to write a document: a file, `-` for standard output, a pipe or a device.
class Destination {
 public:
  /// Throws an InputError, naming the flag, if the path cannot be written.
  Destination(std::string_view flag, std::string path);

  /// A regular file is replaced atomically: a reader, a crash or a full disk finds the old contents
  /// or the new. Anything else is written through. Throws an EnvironmentError.
  void write(std::string_view contents) const;

  /// Whether it can be written again and again, and read back.
  [[nodiscard]] bool is_file() const { return is_file_; }
  [[nodiscard]] bool is_standard_output() const { return path_ == "-"; }
  [[nodiscard]] bool is_same_file(const Destination& other) const {
    return is_file_ && target_ == other.target_;
  }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::filesystem::path target_;  // behind any symbolic links
  bool is_file_ = false;
};

/// A fresh private folder that goes, with its contents, when this does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] std::string path_of(std::string_view name) const { return path_ / name; }
  /// Returns the new file's path. Throws an EnvironmentError.
  [[nodiscard]] std::string write(std::string_view name, std::string_view contents) const;

  /// Throws an EnvironmentError, with the cause, unless a file of some size can be written here.
  void require_room() const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::filesystem::path path_;
};

/// From here on only a Destination reaches standard output. What other code prints goes to standard
/// error.
void reserve_standard_output();

/// If a standard stream is closed, the next file opened takes its number and receives its text.
/// This fills the gaps with descriptors on which every write fails.
void occupy_standard_streams();

}  // namespace gpubench::host
