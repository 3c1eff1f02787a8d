#include "common/tools/commands/commands.hpp"

int main(int argc, char** argv) {
  using namespace hostside::cli;
  return run_command_line(argc, argv,
                          {{"bench", bench_command},
                           {"bundle", bundle_command},
                           {"docs", docs_command},
                           {"doctor", doctor_command},
                           {"finish-old-update", finish_old_update_command},
                           {"grade", grade_for_teacher_command},
                           {"grade-confined-answer", worker_command},
                           {"gradebook", gradebook_command},
                           {"install", install_command},
                           {"new", new_command},
                           {"profile", profile_command},
                           {"run", run_command},
                           {"shell", shell_command},
                           {"starters", starters_command},
                           {"test", test_command},
                           {"timeline", timeline_command},
                           {"update", update_command},
                           {"verify", verify_command}});
}
