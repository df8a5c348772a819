// Whole files as text, plain or gzipped.
#pragma once

#include <cstdint>
#include <string>

namespace cmrf {

// After unpacking.
inline constexpr int64_t kMaxTextBytes = int64_t{1} << 32;

// Throws invalid_argument if the file is unreadable, a cut or damaged gzip, or past the limit.
std::string read_text(const std::string& path, int64_t max_bytes = kMaxTextBytes);

// Likewise.
std::string read_standard_input();

}  // namespace cmrf
