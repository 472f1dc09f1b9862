#include "cli/commands.hpp"

namespace halfpixel::cli {

std::vector<Command> commands() {
  std::vector<Command> all;
  all.push_back(resize_command());
  all.push_back(batch_command());

  all.push_back(diff_command());
  all.push_back(compare_command());

  all.push_back(identify_command());
  all.push_back(probe_command());
  all.push_back(translate_command());
  all.push_back(explain_command());

  all.push_back(export_command());
  all.push_back(audit_command());

  all.push_back(info_command());
  all.push_back(verify_command());
  all.push_back(list_command());
  return all;
}

}  // namespace halfpixel::cli
