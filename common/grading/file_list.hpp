#pragma once

/// @file
/// How `hostside exec` learns which executables and shared libraries a program's code is in.
/// It names a folder, and each process puts links to its files there, named by their numbers.
/// Making a link is safe in a signal handler, and any number of processes may make the same one.

namespace hostside::file_list {

inline constexpr const char* folder_variable = "HOSTSIDE_FILE_LIST";

/// A frame in the report is a file's number above these bits, and an address in it below.
/// Number 0 is the program that was started.
inline constexpr int address_bits = 40;

/// @name Folders inside, which hold the links.
/// @{
inline constexpr const char* all = "all";
// Only a process that used a device puts links in these two.
inline constexpr const char* with_hooks = "with-hooks";
inline constexpr const char* without_hooks = "without-hooks";
/// @}

}  // namespace hostside::file_list
