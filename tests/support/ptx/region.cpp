#include "tests/support/ptx/region.h"

#include <algorithm>
#include <cstring>

#include "tests/support/ptx/fault.h"

namespace cmrf::ptx {
namespace {

// Fresh memory holds this, so that a result which depends on it is unlikely to look right.
constexpr uint8_t kPoison = 0xA5;

std::string describe(const Kernel& kernel, const Access& access) {
  return concat("thread ", access.thread, " of block ", access.block, " at ",
                kernel.code[access.instruction].place());
}

template <class... Parts>
[[noreturn]] void refuse(const CurrentAccess& access, const Parts&... problem) {
  fault(problem..., ", by ", describe(*access.kernel, access), ", in ", access.kernel->name);
}

}  // namespace

Region::Region(size_t bytes, const char* kind)
    : kind_(kind), bytes_(bytes, kPoison), is_written_(bytes) {}

uint8_t* Region::access(int64_t offset, int bytes, Use use, const CurrentAccess& access) {
  if (!contains(offset, bytes)) {
    refuse(access, "out of bounds: ", bytes, " bytes at offset ", offset, " of ", size(),
           " bytes of ", kind_, " memory");
  }
  if (!access.kernel->is_from_cub) {
    if (use != Use::kWrite && (is_written_[offset] == 0 || is_written_[offset + bytes - 1] == 0)) {
      refuse(access, "read of uninitialised ", kind_, " memory");
    }
    check_for_races(offset, bytes, use, access);
  }
  return use == Use::kRead ? &bytes_[offset] : overwrite(offset, bytes);
}

uint8_t* Region::overwrite(int64_t offset, size_t bytes) {
  std::fill_n(is_written_.begin() + offset, bytes, 1);
  return bytes_.data() + offset;
}

void Region::copy_from(const Region& source, int64_t source_offset, int64_t offset, size_t bytes) {
  std::memmove(&bytes_[offset], &source.bytes_[source_offset], bytes);
  std::memmove(&is_written_[offset], &source.is_written_[source_offset], bytes);
}

void Region::check_for_races(int64_t offset, int bytes, Use use, const CurrentAccess& access) {
  if (histories_.empty()) {
    histories_.resize((size() >> history_shift_) + 1);
  }
  if (bytes < 1 << history_shift_) {
    std::vector<AccessHistory> of_bytes(size());
    for (size_t byte = 0; byte < size(); ++byte) {
      of_bytes[byte] = histories_[byte >> history_shift_];
    }
    histories_ = std::move(of_bytes);
    history_shift_ = 0;
  }
  const AccessKind kind = access.is_atomic != 0 ? AccessKind::kAtomic
                          : use == Use::kRead   ? AccessKind::kRead
                                                : AccessKind::kWrite;
  for (int64_t index = offset >> history_shift_; index < (offset + bytes) >> history_shift_;
       ++index) {
    if (const Access* other = histories_[index].add(access, kind)) {
      refuse(access, "race in ", kind_, " memory with ", describe(*access.kernel, *other));
    }
  }
}

}  // namespace cmrf::ptx
