#include "csrc/compile/sharing.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "csrc/compile/builder.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// Literals are numbered as they first appear, so that those that come together are neighbours.
// A group is the part of a branch in one window of that numbering.
constexpr int kWindow = 64;
constexpr int kMinGroup = 4;
constexpr int64_t kWorkPerNode = 150;
constexpr int64_t kWorkPerLiteral = 16;

class Sharer {
 public:
  Sharer(const Circuit& circuit, int num_vars)
      : circuit_(circuit), numbers_(2 * num_vars, -1), holder_(2 * num_vars, -1) {
    for (const int32_t literal : circuit.literals.items) {
      if (numbers_[literal] < 0) {
        numbers_[literal] = static_cast<int32_t>(numbered_.size());
        numbered_.push_back(literal);
      }
    }
    members_.resize(numbered_.size() / kWindow + 1);
  }

  Circuit run(Budget& budget) {
    for (int32_t node = 0; node < circuit_.num_nodes(); ++node) {
      const int branch = circuit_.branch_begin[node];
      budget.spend(kWorkPerNode + kWorkPerLiteral * std::ssize(circuit_.literals[branch]));
      if (circuit_.branch_begin[node + 1] == branch + 1) {
        regroup(branch, -1, first_);
        new_nodes_.push_back(builder_.conjunction(first_));
      } else {
        const int32_t decided = decision_variable(branch);
        regroup(branch, decided, first_);
        regroup(branch + 1, decided, second_);
        new_nodes_.push_back(builder_.decision(first_, second_));
      }
    }
    return extract(builder_.nodes(), new_nodes_.back());
  }

 private:
  // A variable on which `branch` and the next one differ, or -1 if the decision was hidden.
  int32_t decision_variable(int branch) {
    for (const int32_t literal : circuit_.literals[branch]) {
      holder_[literal] = branch;
    }
    for (const int32_t literal : circuit_.literals[branch + 1]) {
      if (holder_[negated(literal)] == branch) {
        return variable_of(literal);
      }
    }
    return -1;
  }

  // Makes a node of every group. Those that turn out to be rare are merged back by extract().
  void regroup(int branch, int32_t kept_variable, Branch& result) {
    result.clear();
    for (const int32_t child : circuit_.children[branch]) {
      result.add_child(new_nodes_[child]);
    }
    for (const int32_t literal : circuit_.literals[branch]) {
      if (variable_of(literal) == kept_variable) {
        result.literals.push_back(literal);
        continue;
      }
      const int window = numbers_[literal] / kWindow;
      if (members_[window] == 0) {
        windows_.push_back(window);
      }
      members_[window] |= uint64_t{1} << numbers_[literal] % kWindow;
    }
    for (; !windows_.empty(); windows_.pop_back()) {
      const int window = windows_.back();
      group_.clear();
      for (uint64_t& bits = members_[window]; bits != 0; bits &= bits - 1) {
        group_.literals.push_back(numbered_[window * kWindow + std::countr_zero(bits)]);
      }
      if (group_.size() >= kMinGroup) {
        result.add_child(builder_.conjunction(group_));
      } else {
        result.literals.insert(result.literals.end(), group_.literals.begin(),
                               group_.literals.end());
      }
    }
  }

  const Circuit& circuit_;
  std::vector<int32_t> numbers_;   // [literal]
  std::vector<int32_t> numbered_;  // [number]
  std::vector<int32_t> holder_;    // [literal]
  std::vector<uint64_t> members_;  // [window], the bits of the current branch
  std::vector<int32_t> windows_;   // Those with members.
  std::vector<int32_t> new_nodes_;
  Builder builder_;
  Branch first_;
  Branch second_;
  Branch group_;
};

}  // namespace

Circuit share_literals(const Circuit& circuit, int num_vars, Budget& budget) {
  return Sharer(circuit, num_vars).run(budget);
}

}  // namespace cmrf::dnnf
