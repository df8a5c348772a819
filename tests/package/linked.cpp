// Samples through the C++ API, and saves a scripted module that calls the operator.
#include <ATen/ops/zeros.h>
#include <cmrf/cmrf.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/frontend/resolver.h>

#include <iostream>

namespace {

// Python's torch.jit.script finds the operators by itself. In C++, a resolver names them.
struct CmrfResolver : torch::jit::Resolver {
  std::shared_ptr<torch::jit::SugaredValue> resolveValue(
      const std::string& name, torch::jit::GraphFunction& /*function*/,
      const torch::jit::SourceRange& /*place*/) override {
    return name == "cmrf" ? std::make_shared<torch::jit::BuiltinModule>(name) : nullptr;
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const cmrf::Constraints rules(3, {{1, 2}, {-1, 3}});
  if (argc != 2 || !rules.satisfied(cmrf::sample(rules, at::zeros({3}), 100)).all().item<bool>()) {
    return 1;
  }
  torch::jit::Module module("Sampler");
  module.register_attribute("training", c10::BoolType::get(), false);
  module.register_attribute("plan", c10::ListType::ofTensors(), rules.plan());
  module.register_buffer("logits", at::zeros({3}));
  module.define(R"(
    def forward(self):
        return (cmrf.sample(self.plan, self.logits, 100),
                cmrf.sample(self.plan, self.logits, 100))
  )",
                std::make_shared<CmrfResolver>());
  module.save(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
