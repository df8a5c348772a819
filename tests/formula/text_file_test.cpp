#include "csrc/io/text_file.h"

#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>

namespace cmrf::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class TextFile : public ::testing::Test {
 protected:
  TextFile() {
    for (int i = 0; i < 100'000; ++i) {
      text += std::to_string(i) + "\n";
    }
  }

  ~TextFile() override { unlink(path.c_str()); }

  void write_gzip(const char* mode = "wb1") const {
    gzFile file = gzopen(path.c_str(), mode);
    gzwrite(file, text.data(), text.size());
    gzclose(file);
  }

  void expect_error(const char* cause, int64_t max_bytes = kMaxTextBytes) const {
    EXPECT_THAT([&] { read_text(path, max_bytes); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(path + ": " + cause)));
  }

  std::string path = ::testing::TempDir() + "cmrf_text_" + std::to_string(getpid());
  std::string text;
};

TEST_F(TextFile, ReadsPlainAndGzippedText) {
  std::ofstream(path) << text;
  EXPECT_EQ(read_text(path), text);
  write_gzip();
  EXPECT_EQ(read_text(path), text);
  write_gzip("ab1");
  EXPECT_EQ(read_text(path), text + text);
}

TEST_F(TextFile, RefusesACutOrDamagedGzip) {
  for (const int missing : {1, 8, 10'000}) {
    write_gzip();
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - missing);
    expect_error("the gzip data is cut short");
  }
  write_gzip();
  std::fstream(path).seekp(5000) << "damage";
  expect_error("the gzip data is damaged");
}

TEST_F(TextFile, RefusesTextPastTheLimit) {
  write_gzip();
  EXPECT_EQ(read_text(path, std::ssize(text)), text);
  expect_error("its text is past the limit", std::ssize(text) - 1);
  std::filesystem::resize_file(path, kMaxTextBytes + 1);  // a hole, which takes no space
  expect_error("its text is past the limit");
}

TEST_F(TextFile, NamesWhyAFileCannotBeRead) {
  expect_error("No such file");
  EXPECT_THAT([] { read_text(::testing::TempDir()); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("Is a directory")));
}

}  // namespace
}  // namespace cmrf::testing
