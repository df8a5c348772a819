#include "csrc/cli/output_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>
#include <utility>

#include "csrc/base/line_scanner.h"
#include "csrc/cli/options.h"
#include "csrc/cli/progress.h"

namespace cmrf::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLinks = 40;
constexpr mode_t kNewFileMode = 0666;
constexpr int kPipeBytes = 1 << 20;
constexpr const char* kOwnDescriptors = "/proc/self/fd/";

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

bool names_descriptor(const fs::path& path) {
  std::error_code missing;
  return fs::equivalent(folder_of(path), kOwnDescriptors, missing);
}

// The target need not exist. It stops at a descriptor, since the file behind /dev/stdout may be
// open for appending, and must not be replaced.
fs::path follow_links(fs::path path) {
  for (int links = 0; links < kMaxLinks && !names_descriptor(path); ++links) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(path, no_link);
    if (no_link) {
      break;
    }
    path = folder_of(path) / target;
  }
  return path;
}

fs::path unused_name_beside(const fs::path& path) {
  std::random_device random;
  return folder_of(path) / concat(".cmrf-", std::hex, random(), random());
}

bool is_same_file(int descriptor, int other) {
  struct stat first{};
  struct stat second{};
  return fstat(descriptor, &first) == 0 && fstat(other, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

[[noreturn]] void throw_write_error(const std::string& name) {
  const int cause = errno;
  if (cause == EPIPE) {
    throw ClosedPipe("cmrf: cannot write " + name + ": the pipe is closed");
  }
  throw std::system_error(cause, std::generic_category(), "cmrf: cannot write " + name);
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    if (const ssize_t written = write(descriptor, bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {  // The parent process made the stream non-blocking.
      pollfd until_writable{descriptor, POLLOUT};
      poll(&until_writable, 1, -1);
    } else {
      throw_write_error(name);
    }
  }
}

}  // namespace

OutputFile::OutputFile(std::string name) : name_(std::move(name)) {
  require(!name_.empty(), "the path to write is empty");
  require(!name_.ends_with(".gz"), "cannot write ", name_,
          ": cmrf does not compress; use -o - and pipe through gzip");
  const fs::path path = follow_links(name_);
  struct stat status{};
  if (name_ == kStandardStream) {
    name_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
  } else if (names_descriptor(path)) {
    descriptor_ = dup(parse_number<int>(path.filename().native()).value_or(-1));
  } else if (const bool exists = stat(path.c_str(), &status) == 0;
             exists && !S_ISREG(status.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY);
  } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT) {
    target_ = path;
    open_draft();
  }
  if (descriptor_ < 0) {
    reject("cannot write ", name_, ": ", std::strerror(errno));
  }
  is_standard_output_ = is_same_file(descriptor_, STDOUT_FILENO);
  if (is_stream()) {
    fcntl(descriptor_, F_SETPIPE_SZ, kPipeBytes);  // Only a hint, and only for a pipe.
  } else if (S_ISREG(status.st_mode)) {
    // Only root may give a file away, and some file systems have no permissions.
    std::ignore = fchown(descriptor_, status.st_uid, status.st_gid);
    fchmod(descriptor_, status.st_mode & ACCESSPERMS);
  }
}

// A draft without a name vanishes even on SIGKILL. NFS and others cannot make one.
void OutputFile::open_draft() {
  descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY, kNewFileMode);
  if (descriptor_ < 0) {
    until_draft_is_gone_.emplace();
    draft_ = unused_name_beside(target_);
    descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY, kNewFileMode);
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
  if (!draft_.empty()) {
    unlink(draft_.c_str());
  }
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

void OutputFile::write(std::string_view bytes) {
  write_all(descriptor_, bytes, name_);
  if (!is_stream()) {
    // The disk starts now, so that commit() has little to wait for.
    sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
  }
}

void OutputFile::commit() {
  if (!is_stream()) {
    publish_draft();
  }
  check(close(std::exchange(descriptor_, -1)) == 0);
}

void OutputFile::publish_draft() {
  // Some file systems report a full disk no earlier.
  check(fsync(descriptor_) == 0);
  if (draft_.empty()) {  // A link cannot replace a file, so the draft first needs a name.
    until_draft_is_gone_.emplace();
    draft_ = unused_name_beside(target_);
    check(linkat(AT_FDCWD, concat(kOwnDescriptors, descriptor_).c_str(), AT_FDCWD, draft_.c_str(),
                 AT_SYMLINK_FOLLOW) == 0);
  }
  check(rename(draft_.c_str(), target_.c_str()) == 0);
  draft_.clear();
  until_draft_is_gone_.reset();
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) {
    throw_write_error(name_);
  }
}

void refuse_to_replace(const std::string& output, const std::string& other, const char* what) {
  const auto resolved = [](const std::string& path) {
    std::error_code unreachable;
    return fs::weakly_canonical(fs::absolute(follow_links(path), unreachable), unreachable);
  };
  std::error_code missing;
  if (output != kStandardStream && !fs::is_other(output, missing)) {
    const fs::path input = resolved(other == kStandardStream ? "/dev/stdin" : other);
    require(input.empty() || resolved(output) != input, "writing ", output, " would replace ",
            what);
  }
}

void write_report(int descriptor, std::string_view text) {
  clear_progress();
  write_all(descriptor, text, "the report");
}

}  // namespace cmrf::cli
