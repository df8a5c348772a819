#include "csrc/methods/method.h"

#include <vector>

#include "csrc/base/text.h"

namespace cmrf::methods {

std::string method_names(bool that_are_exact) {
  std::vector<std::string_view> names;
  for (const Method* method : kAllMethods) {
    if (method->is_exact == that_are_exact) {
      names.push_back(method->name);
    }
  }
  std::string text(names.front());
  for (size_t index = 1; index < names.size(); ++index) {
    text += concat(index + 1 < names.size() ? ", " : " and ", names[index]);
  }
  return text;
}

const Method& method_named(std::string_view name) {
  for (const Method* method : kAllMethods) {
    if (method->name == name) {
      return *method;
    }
  }
  reject("unknown method \"", name, "\"; the exact ones are ", method_names(true),
         ", the approximate ones ", method_names(false));
}

}  // namespace cmrf::methods
