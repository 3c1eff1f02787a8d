#pragma once

#include <optional>
#include <string>

/// What a learning platform, a browser or an editor does to a file's name.
namespace hostside::cli {

struct ExportedName {
  std::string student;  ///< the name and the platform's number: studenta_101
  std::string file;     ///< as the student named it; empty for Moodle's folder
};

/// Reads studenta_101_9101_FILE and studenta_LATE_101_9101_FILE.
std::optional<ExportedName> read_canvas_name(const std::string& name);
/// Reads Student A_101_assignsubmission_file_FILE.
std::optional<ExportedName> read_moodle_name(const std::string& name);
std::optional<ExportedName> read_exported_name(const std::string& name);

/// Whether `name` is a form of `wanted`, in any letter case, and with or without a platform's
/// prefix. For a.cpp, gives 0 for a.cpp and a.cpp.txt, 1 for "a - Copy.cpp", and 2 for a-2.cpp and
/// "a (2).cpp".
std::optional<int> copy_number(const std::string& name, const std::string& wanted);

/// Whether `name` contains the stem of `wanted`, or nearly is it.
bool name_resembles(const std::string& name, const std::string& wanted);

}  // namespace hostside::cli
