#include "csrc/cli/checkpoint_file.h"

#include "csrc/base/text.h"
#include "csrc/cli/output_file.h"
#include "csrc/io/text_file.h"

namespace cmrf::cli {

CheckpointFile::CheckpointFile(const CommonOptions& common, const TrainOptions& options,
                               bool model_is_stream)
    : is_named_(!options.checkpoint.empty()),
      path_(is_named_ ? options.checkpoint
                      : (model_is_stream ? "cmrf" : options.output) + ".checkpoint") {
  refuse_to_replace(path_, common.file, "the formula");
  refuse_to_replace(path_, options.data, "the data");
  refuse_to_replace(path_, options.output, "the model");
  std::error_code unknown;
  require(!std::filesystem::is_other(path_, unknown) && path_ != kStandardStream,
          "the checkpoint must be a regular file, and ", path_, " is not");
  require(options.resume || !std::filesystem::is_regular_file(path_, unknown), path_,
          " exists; give --resume to go on from it, or remove it to start again");
  // Most runs end before they need the default path, whose folder may be a read-only one.
  if (is_named_) {
    const OutputFile writable(path_);
  }
}

Checkpoint CheckpointFile::load() const { return parse_checkpoint(read_text(path_), path_); }

void CheckpointFile::save(const Checkpoint& checkpoint) const {
  OutputFile file(path_);
  file.write(checkpoint_bytes(checkpoint));
  file.commit();
}

void CheckpointFile::finish(const Checkpoint& checkpoint) const {
  if (is_named_) {
    save(checkpoint);
  } else {
    std::error_code harmless;
    std::filesystem::remove(path_, harmless);
  }
}

}  // namespace cmrf::cli
