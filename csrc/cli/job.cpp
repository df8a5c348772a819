#include "csrc/cli/job.h"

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

JobResources::JobResources(const CommonOptions& options, std::string* text)
    : chosen_method(methods::method_named(options.method)),
      pool(options.threads),
      device(open_device(options.device, pool)),
      device_model(std::make_shared<Model>(read_formula(options, text)), device.upload) {}

Job::Job(const CommonOptions& options, std::string* text)
    : JobResources(options, text),
      Engine(device_model, *device.backend, chosen_method, options.budget) {
  set_progress("planning");
}

}  // namespace cmrf::cli
