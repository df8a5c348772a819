// Opens the library with dlopen, loads the module, and checks that every call draws afresh.
#include <dlfcn.h>
#include <torch/csrc/jit/serialization/import.h>

#include <iostream>

namespace {

// The optimizing executor only starts after a few calls.
bool draws_fresh_valid_samples(torch::jit::Module module) {
  std::vector<at::Tensor> seen;
  for (int call = 0; call < 5; ++call) {
    const auto pair = module.forward({}).toTuple();
    for (const c10::IValue& value : pair->elements()) {
      const at::Tensor& x = value.toTensor();
      const at::Tensor is_valid = x.select(1, 2).where(x.select(1, 0), x.select(1, 1));
      if (!is_valid.all().item<bool>() ||
          std::ranges::any_of(seen, [&](const at::Tensor& other) { return other.equal(x); })) {
        return false;
      }
      seen.push_back(x);
    }
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 || dlopen(CMRF_LIBRARY, RTLD_NOW) == nullptr) {
    std::cerr << "cannot open " << CMRF_LIBRARY << "\n";
    return 1;
  }
  const torch::jit::Module module = torch::jit::load(argv[1]);
  return draws_fresh_valid_samples(module) && draws_fresh_valid_samples(torch::jit::freeze(module))
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
