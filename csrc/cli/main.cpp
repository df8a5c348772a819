// Turns every way in which a run can end into a message and an exit status.
#include <csignal>
#include <cstdio>

#include "csrc/base/interrupt.h"
#include "csrc/cli/commands.h"
#include "csrc/cli/output_file.h"
#include "csrc/cli/progress.h"
#include "csrc/cli/stop.h"

namespace cmrf::cli {
namespace {

enum Status : uint8_t {
  kDone = 0,
  kSystemFailure = 1,
  kBadInput = 2,
  kOutOfBudget = 3,
  kUnsatisfiable = 20,
};

Status fail(Status status, std::string_view message) {
  print_message(message);
  return status;
}

int status_of_run(int argc, char** argv) {
  try {
    run(argc, argv);
    throw_if_stopped();
    return kDone;
  } catch (const ClosedPipe&) {
    clear_progress();
    return kDone;
  } catch (const Stopped& stop) {
    // A shell ends a loop or a script only if its command died of the signal.
    clear_progress();
    std::raise(stop.signal);
    return kSystemFailure;
  } catch (const UnsatisfiableError& error) {
    return fail(kUnsatisfiable, error.what());
  } catch (const BudgetError& error) {
    return fail(kOutOfBudget, error.what());
  } catch (const std::invalid_argument& error) {
    return fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kSystemFailure, "cmrf: out of memory");
  } catch (const std::exception& error) {
    return fail(kSystemFailure, error.what());
  }
}

}  // namespace
}  // namespace cmrf::cli

int main(int argc, char** argv) {
  // Writes then fail with an error, where these would kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  cmrf::set_interrupt_check([] {
    cmrf::cli::throw_if_stopped();
    cmrf::cli::draw_progress();
  });
  return cmrf::cli::status_of_run(argc, argv);
}
