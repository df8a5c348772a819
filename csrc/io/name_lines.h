// Feature-model tools name variables in comments, as "c 12 Name". Ordinary comments can start with
// a number too, and are told apart by their words and by the lines around them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cmrf {

class NameLines {
 public:
  // Notes a comment if it may be a name. The views must outlive this object.
  void read(std::string_view first_word, std::string_view rest);

  // [variable], or empty if the file names none.
  std::vector<std::string> names(int num_vars) const;

 private:
  struct Line {
    int64_t number;
    std::string_view text;
  };

  std::vector<Line> lines_;
};

}  // namespace cmrf
