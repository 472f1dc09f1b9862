#include "core/parallel.hpp"

#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <exception>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

#include "core/text.hpp"
#include "halfpixel/limits.hpp"

namespace halfpixel {
namespace {

/// Linux marks a process that has forked and not called exec, in the ninth field of its status.
bool linux_says_forked() {
  constexpr unsigned long forked_without_exec = 0x40;
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status, '\0');
  // The second field is the program's name, which may hold anything.
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned long flags = 0;
  fields >> flags;
  return (flags & forked_without_exec) != 0;
}

/// After a fork, GNU OpenMP waits for ever for the parent's threads, whichever library started
/// them, and even if this one was loaded later.
bool is_forked() {
  static bool forked = [] {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    return linux_says_forked();
  }();
  return forked;
}

/// OpenMP ends the process when it cannot start a thread, so no more are asked for than could help
/// and than fit in half of a capped address space.
int count_safe_threads() {
  // A stack, and the arena that glibc reserves for the thread's allocations.
  constexpr rlim_t bytes_per_thread = 72 << 20;
  constexpr rlim_t threads_per_core = 4;
  rlim_t most = threads_per_core * omp_get_num_procs();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0)
      most = std::min(most, std::max<rlim_t>(limit.rlim_cur / 2 / bytes_per_thread, 1));
  }
  return static_cast<int>(most);
}

}  // namespace

int available_threads(int requested) {
  constexpr int most_threads = 1024;
  if (requested < 0 || requested > most_threads) {
    fail("--threads must be between 0 (every core) and ", most_threads, ", not ", requested);
  }
  if (omp_in_parallel() != 0) return 1;
  static const int safe_threads = count_safe_threads();
  if (requested != 0) return std::min(requested, safe_threads);
  // A forked process is as a rule one worker of many, which share the cores already.
  return is_forked() ? 1 : std::min(omp_get_max_threads(), safe_threads);
}

void run_in_parallel(int parts, const std::function<void(Share)>& work) {
  if (parts == 1) {
    work({});
    return;
  }
  std::vector<std::exception_ptr> errors(parts);
  const auto run_part = [&, max_bytes = ByteLimit::current()](int part) {
    const ByteLimit limit(max_bytes);
    try {
      work({part, parts});
    } catch (...) {
      errors[part] = std::current_exception();
    }
  };
  if (is_forked()) {
    std::vector<std::jthread> helpers;
    for (int part = 1; part < parts; ++part) helpers.emplace_back(run_part, part);
    run_part(0);
  } else {
#pragma omp parallel for num_threads(parts) schedule(static, 1)
    for (int part = 0; part < parts; ++part) run_part(part);
  }
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace halfpixel
