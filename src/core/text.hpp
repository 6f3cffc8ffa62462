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

/// The words as a command that a POSIX shell would split back into them.
std::string shell_command(const Strings& words);

}  // namespace gpubench
