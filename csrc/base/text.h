#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace cmrf {

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::ostringstream text;
  (text << ... << pieces);
  return text.str();
}

template <class... Pieces>
[[noreturn]] void reject(const Pieces&... pieces) {
  throw std::invalid_argument(concat("cmrf: ", pieces...));
}

// Bad input is an invalid_argument, which Python sees as a ValueError.
template <class... Pieces>
void require(bool condition, const Pieces&... pieces) {
  if (!condition) {
    reject(pieces...);
  }
}

}  // namespace cmrf
