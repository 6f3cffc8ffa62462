// Small pieces of text: splitting and joining it, lists in sentences, and near misses of a name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpubench {

using Strings = std::vector<std::string>;

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
Strings split(std::string_view text, char separator);
std::string join(const Strings& items, std::string_view separator);

/// "a, b or c", for the conjunction "or".
std::string listed(const Strings& items, std::string_view conjunction);

/// "a, b, c and 5 more".
std::string some_of(Strings items, size_t most = 5);

/// "; did you mean 'x'?" where one of the names is near the word, else nothing.
std::string suggestion(std::string_view word, const Strings& names);

/// Whether two C++ names are the same but for blanks, and a :: in front.
bool same_name(std::string_view a, std::string_view b);

/// Whether `typed` is the name without some of its namespaces, its template arguments, or both.
bool abbreviates(std::string_view typed, std::string_view name);

/// Throws an InputError, with the command that converts it, for a file that is compressed or in
/// UTF-16.
void require_plain_text(std::string_view contents, const std::string& file);

/// The words as a command that a POSIX shell would split back into them.
std::string shell_command(const Strings& words);

}  // namespace gpubench
