#pragma once

#include "tests/support/ptx/races.h"

namespace cmrf::ptx {

enum class Use : uint8_t { kRead, kWrite, kUpdate };

// An allocation of global memory, or the shared memory of a block. It knows which of its bytes have
// been written, and who touched them last.
class Region {
 public:
  // `kind` names it in messages.
  Region(size_t bytes, const char* kind);

  size_t size() const { return bytes_.size(); }

  bool contains(int64_t offset, size_t bytes) const {
    return offset >= 0 && offset + bytes <= size();
  }

  // The bytes that a thread accesses, after checking that it may.
  uint8_t* access(int64_t offset, int bytes, Use use, const CurrentAccess& access);

  // For the host's copies, which no thread runs beside. The range must be inside the region.
  const uint8_t* data(int64_t offset) const { return bytes_.data() + offset; }
  uint8_t* overwrite(int64_t offset, size_t bytes);
  void copy_from(const Region& source, int64_t source_offset, int64_t offset, size_t bytes);

 private:
  void check_for_races(int64_t offset, int bytes, Use use, const CurrentAccess& access);

  const char* kind_;
  std::vector<uint8_t> bytes_;
  std::vector<uint8_t> is_written_;

  // A history covers four bytes, until a narrower access shows that each byte needs its own.
  int history_shift_ = 2;
  std::vector<AccessHistory> histories_;
};

}  // namespace cmrf::ptx
