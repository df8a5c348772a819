#pragma once

#include <algorithm>
#include <map>

#include "tests/support/ptx/kernel.h"

namespace cmrf::ptx {

// The PTX of one CUDA source file. The text must outlive it.
class Module {
 public:
  explicit Module(std::string_view text);

  // Finds the PTX in the binary that nvcc embedded in an object file. The code that is interpreted
  // is therefore the code that a GPU would be given.
  static Module from_fat_binary(const void* wrapper);

  // The oldest compute capability that can run it, such as 75.
  int target() const { return target_; }

  // Parses on first use. Stops at an instruction that the interpreter does not know.
  const Kernel& kernel(const std::string& mangled_name);

  // These two serve the parser.
  std::string_view file(int number) const { return files_.at(number); }
  bool is_dynamic_shared_memory(std::string_view name) const {
    return std::ranges::count(dynamic_shared_names_, name) > 0;
  }

 private:
  int target_ = 0;
  std::map<int, std::string_view> files_;
  std::vector<std::string_view> dynamic_shared_names_;
  std::map<std::string_view, std::string_view> sources_;  // from each kernel's name on
  std::map<std::string, Kernel> kernels_;
};

}  // namespace cmrf::ptx
