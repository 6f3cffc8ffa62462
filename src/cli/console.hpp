// Data goes to standard output; everything else, to standard error.
#pragma once

#include <optional>
#include <string_view>

namespace gpubench::cli {

/// Throws an EnvironmentError if it cannot be written.
void print(std::string_view text);
void print_to_standard_error(std::string_view text);

/// These make each line of the message printable, since it may quote a file or an argument.
void print_notice(std::string_view message);
void print_error(std::string_view message);

/// This allocates nothing.
void report_out_of_memory();

/// The columns of the terminal on this descriptor; nothing if it is not one.
std::optional<size_t> terminal_width(int descriptor);

}  // namespace gpubench::cli
