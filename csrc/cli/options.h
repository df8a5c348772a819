// What the command line asks for.
#pragma once

#include <optional>
#include <string>

#include "csrc/io/dimacs.h"

namespace cmrf::cli {

// As a path, it names standard input or output.
inline constexpr std::string_view kStandardStream = "-";

struct CommonOptions {
  std::string file{kStandardStream};
  DimacsOptions dimacs;
  std::string method = "auto";
  int budget = 0;  // 0 for the default
  std::optional<int64_t> seed;
  std::string device = "cpu";
  int threads = 0;  // 0 for one on each core
  bool json = false;
};

struct SampleOptions {
  int64_t samples = 1;
  std::string output{kStandardStream};
  std::string format;  // "literals", "csv", or empty to go by the output's name
};

// As in cmrf.log_partition.
inline constexpr int64_t kDefaultStageSamples = 4096;

struct CountOptions {
  int64_t samples = kDefaultStageSamples;
};

// A setting that is not given comes from the checkpoint, or else has its default.
struct TrainOptions {
  std::string data;
  std::string output;
  std::optional<int64_t> steps;
  std::optional<int64_t> samples;
  std::optional<double> prior;
  std::optional<double> holdout;
  std::string checkpoint;
  double checkpoint_seconds = 30;
  bool resume = false;
};

}  // namespace cmrf::cli
