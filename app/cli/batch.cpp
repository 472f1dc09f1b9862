#include <iostream>

#include "batch/job_file.hpp"
#include "cli/commands.hpp"
#include "cli/guard_flag.hpp"
#include "cli/run_files.hpp"
#include "core/text.hpp"

namespace halfpixel::cli {
namespace {

int run_batch(const Arguments& arguments) {
  if (arguments.is_on("schema")) {
    std::cout << batch::job_schema();
    return exit_done;
  }
  const auto path = arguments.value("JOB");
  if (!path) fail("JOB is required; see 'halfpixel batch --help'");
  return run_files(batch::read_job_file(*path), arguments, true);
}

}  // namespace

Command batch_command() {
  return {
      .name = "batch",
      .summary = "Resize many files as a JSON job file says",
      .examples = {"batch job.json --dry-run",
                   "batch job.json --skip-existing --manifest done.jsonl",
                   "batch job.json --shard 0/4 --manifest done-0.jsonl"},
      .flags = with_run_flags(
          {{.name = "JOB", .help = "The job file; its keys are the flags of resize, with _ for -"},
           {"schema", "", "Print the JSON Schema of job files"},
           overwrite_flag()}),
      .run = run_batch};
}

}  // namespace halfpixel::cli
