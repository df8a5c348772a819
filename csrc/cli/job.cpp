#include "csrc/cli/job.h"

#include <algorithm>

#include "csrc/cli/progress.h"
#include "csrc/io/text_file.h"

namespace cmrf::cli {
namespace {

Formula read_formula(const CommonOptions& options, std::string* text) {
  InputFile file(options.file);
  Formula formula = parse_dimacs(file.text, file.name, options.dimacs);
  if (text != nullptr) {
    *text = std::move(file.text);
  }
  return formula;
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name(path == kStandardStream ? "standard input" : path),
      text(path == kStandardStream ? read_standard_input() : read_text(path)) {}

Job::Job(const CommonOptions& options, std::string* text)
    : strategy_{&methods::method_named(options.method), options.budget},
      threads_(options.threads),
      device_(open_device(options.device, threads_)),
      model_(std::make_shared<Model>(read_formula(options, text)), device_.upload) {
  set_progress("planning");
}

bool Job::is_weighted() const {
  return std::ranges::any_of(formula().log_weights, [](double weight) { return weight != 0; });
}

}  // namespace cmrf::cli
