#pragma once

#include <string>
#include <string_view>

#include "common/support/text.hpp"

/// Finding places in source text. This chooses a message and its line. It never decides a pass.
/// Lines count from 1, and 0 means that there is none.
namespace hostside {

/// As the compiler should see it: without a UTF-8 byte order mark, with Unix line ends, and with
/// no comment in a legacy encoding that would swallow the next line.
std::string normalise_source(std::string_view bytes);

/// The lines of `source`, trimmed, without comments, system #includes and the insides of strings.
Strings code_lines(std::string_view source);

bool has_word(std::string_view text, std::string_view word);

/// False if there are only comments and #include lines of the system's headers.
bool has_code(std::string_view source);

/// Where `name` is defined, or else first used. It may be qualified: Guard::~Guard.
int line_of_name(std::string_view source, std::string_view name);
int line_of_first_todo(std::string_view source);
int line_of_first_difference(std::string_view source, std::string_view other);

}  // namespace hostside
