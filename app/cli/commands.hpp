// One for each command's file. commands.cpp lists them.
#pragma once

#include "cli/command.hpp"

namespace halfpixel::cli {

/// Every command, in the order of the help.
std::vector<Command> commands();

Command resize_command();
Command batch_command();

Command diff_command();
Command compare_command();

Command identify_command();
Command probe_command();
Command translate_command();
Command explain_command();

Command export_command();
Command audit_command();

Command info_command();
Command verify_command();
Command list_command();

}  // namespace halfpixel::cli
