#pragma once

#include "common/cli/commands/commands.hpp"

/// The commands that are built on first use. Each is in the file of its name.
namespace hostside::cli {

CommandFunction bench_command;
CommandFunction bundle_command;
CommandFunction docs_command;
CommandFunction doctor_command;
CommandFunction exec_command;
CommandFunction finish_old_update_command;
CommandFunction gradebook_command;
CommandFunction install_command;
CommandFunction new_command;
CommandFunction profile_command;
CommandFunction run_command;
CommandFunction starters_command;
CommandFunction test_command;
CommandFunction timeline_command;
CommandFunction update_command;
CommandFunction verify_command;

/// In install.cpp.
CommandFunction shell_command;

/// In grade_class.cpp.
CommandFunction grade_for_teacher_command;
CommandFunction worker_command;

}  // namespace hostside::cli
