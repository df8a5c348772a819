#include "tests/support/ptx/module.h"

#include <fatbinary_section.h>

#include "tests/support/ptx/parser.h"
#include "tests/support/ptx/tokens.h"

namespace cmrf::ptx {

Module::Module(std::string_view text) {
  for (size_t start = 0; start < text.size(); start = text.find('\n', start + 1)) {
    const std::string_view rest = text.substr(start + (text[start] == '\n' ? 1 : 0));
    if (!rest.starts_with('.') && !rest.starts_with("\t.file")) {
      continue;
    }
    Tokens tokens(rest);
    std::ignore = tokens.take_if(".visible") || tokens.take_if(".weak");
    const std::string_view directive = tokens.take();
    if (directive == ".entry") {
      const std::string_view name = tokens.take();
      sources_[name] = text.substr(name.data() - text.data());
    } else if (directive == ".target") {
      target_ = std::stoi(std::string(tokens.take().substr(std::size("sm"))));
    } else if (directive == ".file") {
      const int number = tokens.take_integer();
      tokens.expect("\"");
      const std::string_view line = tokens.take_line();
      const std::string_view path = line.substr(0, line.find('"'));
      files_[number] = path.substr(path.rfind('/') + 1);
    } else if (directive == ".extern" && tokens.take_if(".shared")) {
      tokens.expect(".align");
      tokens.take_integer();
      tokens.take();  // the type
      dynamic_shared_names_.push_back(tokens.take());
    }
  }
}

Module Module::from_fat_binary(const void* wrapper) {
  // The images follow a header of two 64-bit words, of which the second is their size.
  const unsigned long long* header = static_cast<const __fatBinC_Wrapper_t*>(wrapper)->data;
  const std::string_view images(reinterpret_cast<const char*>(header + 2), header[1]);

  // Machine code carries a copy of the PTX for debuggers, but its lines end in zero bytes.
  const size_t start = images.find("\n.target ");
  if (start == std::string_view::npos) {
    fault("the CUDA code has no PTX to read. Compile it with --no-compress, and do not end every ",
          "entry of CMAKE_CUDA_ARCHITECTURES in -real");
  }
  return Module(images.substr(start, images.find('\0', start) - start));
}

const Kernel& Module::kernel(const std::string& mangled_name) {
  auto parsed = kernels_.find(mangled_name);
  if (parsed == kernels_.end()) {
    const auto source = sources_.find(mangled_name);
    if (source == sources_.end()) {
      fault("the PTX has no kernel ", mangled_name);
    }
    parsed = kernels_.emplace(mangled_name, parse_kernel(source->second, *this)).first;
  }
  return parsed->second;
}

}  // namespace cmrf::ptx
