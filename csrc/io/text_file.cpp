#include "csrc/io/text_file.h"

#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <memory>
#include <vector>

#include "csrc/base/interrupt.h"
#include "csrc/base/text.h"

namespace cmrf {
namespace {

constexpr unsigned kChunkBytes = 1U << 18U;

std::string read_all(gzFile opened, const std::string& source, int64_t file_bytes,
                     int64_t max_bytes) {
  const auto refuse = [&](const auto&... cause) { reject("cannot read ", source, ": ", cause...); };
  const auto check_limit = [&](int64_t bytes) {
    if (bytes > max_bytes) {
      refuse("its text is past the limit of ", max_bytes, " bytes");
    }
  };
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(opened, gzclose);
  if (!file) {
    refuse(std::generic_category().message(errno));
  }
  check_limit(file_bytes);
  gzbuffer(file.get(), kChunkBytes / 2);
  std::string text;
  text.reserve(file_bytes);
  std::vector<char> chunk(kChunkBytes);
  for (int count = 0; (count = gzread(file.get(), chunk.data(), kChunkBytes)) > 0;) {
    check_limit(std::ssize(text) + count);
    text.append(chunk.data(), count);
    poll_interrupt();
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) {
    refuse(status == Z_ERRNO       ? std::generic_category().message(errno)
           : status == Z_BUF_ERROR ? "the gzip data is cut short"
                                   : "the gzip data is damaged");
  }
  return text;
}

}  // namespace

std::string read_text(const std::string& path, int64_t max_bytes) {
  std::error_code has_no_size;
  const auto bytes = static_cast<int64_t>(std::filesystem::file_size(path, has_no_size));
  return read_all(gzopen(path.c_str(), "rbe"), path, has_no_size ? 0 : bytes, max_bytes);
}

std::string read_standard_input() {
  return read_all(gzdopen(dup(STDIN_FILENO), "rb"), "standard input", 0, kMaxTextBytes);
}

}  // namespace cmrf
