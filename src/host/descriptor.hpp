#pragma once

#include <unistd.h>

#include <cerrno>

namespace gpubench::host {

/// Owns a file descriptor, or the -1 of a failed call.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() {
    const int cause = errno;  // of whatever failed while the file was open
    if (number_ >= 0) close(number_);
    errno = cause;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

}  // namespace gpubench::host
