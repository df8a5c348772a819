// What every subcommand works with: the formula of FILE, on a device, with a method.
#pragma once

#include "csrc/cli/device.h"
#include "csrc/cli/options.h"
#include "csrc/engine/engine.h"

namespace cmrf::cli {

// A file or standard input, unpacked.
struct InputFile {
  explicit InputFile(const std::string& path);

  std::string name;  // for messages
  std::string text;
};

// What an Engine refers to. It is a base of Job so that it is made first.
struct JobResources {
  JobResources(const CommonOptions& options, std::string* text);

  const methods::Method& chosen_method;
  mutable ThreadPool pool;
  Device device;
  DeviceModel device_model;
};

class Job : private JobResources, public Engine {
 public:
  // Reads the formula. The file's text goes to `text`, unless that is null.
  explicit Job(const CommonOptions& options, std::string* text = nullptr);

  ThreadPool& threads() const { return pool; }
};

}  // namespace cmrf::cli
