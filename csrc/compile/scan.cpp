#include "csrc/compile/scan.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// A word has one lane for each value of the shown variable in each of 32 states.
constexpr int kLanes = 64;
constexpr uint64_t kOddLanes = 0xaaaaaaaaaaaaaaaa;

constexpr int32_t kDeadEnd = -2;  // As a state or as a node: no solution is left.
constexpr int64_t kWorkPerTranspose = 300;
constexpr int64_t kWorkPerState = 250;
// At the peak, when the nodes are copied out.
constexpr int64_t kBytesPerState = 160;
// A layer may be this many times wider than the average that the limit on states allows.
constexpr int64_t kWidthSlack = 4;

// Transposes each 64 x 64 block of bits.
void transpose(std::span<uint64_t> words) {
  for (size_t block = 0; block < words.size(); block += kLanes) {
    uint64_t mask = 0xffffffff;
    for (size_t half = kLanes / 2; half > 0; half /= 2, mask ^= mask << half) {
      for (size_t first = block; first < block + kLanes; first += 2 * half) {
        for (size_t i = first; i < first + half; ++i) {
          const uint64_t differ = ((words[i] >> half) ^ words[i + half]) & mask;
          words[i] ^= differ << half;
          words[i + half] ^= differ;
        }
      }
    }
  }
}

// The distinct states between two shown variables, each a set of flags.
class Layer {
 public:
  explicit Layer(int num_words) : num_words_(num_words) {}

  int32_t size() const { return static_cast<int32_t>(words_.size() / num_words_); }
  std::span<const uint64_t> operator[](int32_t state) const {
    return std::span(words_).subspan(state * num_words_, num_words_);
  }

  void reset(int32_t capacity) {
    words_.clear();
    slots_.assign(std::bit_ceil(2 * static_cast<size_t>(capacity)), -1);
  }

  int32_t find_or_add(std::span<const uint64_t> flags) {
    uint64_t hash = 0;
    for (const uint64_t word : flags) {
      hash = scramble(hash ^ word);
    }
    for (;; ++hash) {
      int32_t& slot = slots_[hash & (slots_.size() - 1)];
      if (slot < 0) {
        slot = size();
        words_.insert(words_.end(), flags.begin(), flags.end());
      }
      if (std::ranges::equal((*this)[slot], flags)) {
        return slot;
      }
    }
  }

 private:
  size_t num_words_;
  std::vector<uint64_t> words_;
  std::vector<int32_t> slots_;
};

class Scan {
 public:
  Scan(const Schedule& schedule, const std::vector<bool>& hidden, Budget& budget)
      : schedule_(schedule),
        hidden_(hidden),
        budget_(budget),
        num_words_((schedule.num_flags + kLanes - 1) / kLanes),
        lanes_(num_words_ * kLanes),
        flags_(num_words_),
        layer_(num_words_),
        next_layer_(num_words_) {
    layer_.reset(1);
    layer_.find_or_add(flags_);
  }

  std::optional<Verdict> run(int64_t max_states, int64_t max_bytes) {
    // A layer begins at each shown variable, and the first one at the start in any case.
    const std::vector<int32_t>& order = schedule_.order;
    std::vector<int32_t> layer_begin{0};
    for (int32_t place = 0; place < std::ssize(order); ++place) {
      if (!hidden_[order[place]]) {
        layer_begin.push_back(place);
      }
    }
    layer_begin.push_back(static_cast<int32_t>(order.size()));
    const int64_t max_width = max_states / std::ssize(layer_begin) * kWidthSlack;
    for (size_t k = 0; k + 1 < layer_begin.size(); ++k) {
      const int64_t states = std::ssize(successors_.items) / 2 + layer_.size();
      const int64_t layer_bytes = int64_t{layer_.size()} * (48 * num_words_ + 64);
      if (states > max_states || layer_.size() > max_width ||
          kBytesPerState * states + layer_bytes > max_bytes) {
        return std::nullopt;
      }
      advance(layer_begin[k], layer_begin[k + 1]);
    }
    return build(layer_begin);
  }

 private:
  // Reads the variables at the places from `begin` to `end`, in every state of the layer.
  void advance(int32_t begin, int32_t end) {
    const int32_t num_edges = 2 * layer_.size();
    next_layer_.reset(num_edges);
    for (int32_t first = 0; first < num_edges; first += kLanes) {
      const int used = std::min(kLanes, num_edges - first);
      budget_.spend((2 * kWorkPerTranspose + 4 * used) * num_words_ + 16 * used +
                    3 * (schedule_.move_begin[end] - schedule_.move_begin[begin]));
      for (int lane = 0; lane < used; ++lane) {
        const auto state = layer_[(first + lane) / 2];
        for (int word = 0; word < num_words_; ++word) {
          lanes_[word * kLanes + lane] = state[word];
        }
      }
      transpose(lanes_);
      for (int32_t place = begin; place < end; ++place) {
        read(place);
      }
      const uint64_t violated = lanes_[Schedule::kViolated];
      lanes_[Schedule::kAlways] = 0;
      transpose(lanes_);
      for (int lane = 0; lane < used; ++lane) {
        for (int word = 0; word < num_words_; ++word) {
          flags_[word] = lanes_[word * kLanes + lane];
        }
        const bool is_dead = (violated >> lane & 1) != 0;
        successors_.items.push_back(is_dead ? kDeadEnd : next_layer_.find_or_add(flags_));
      }
    }
    successors_.end_list();
    std::swap(layer_, next_layer_);
  }

  void read(int32_t place) {
    const std::span moves(schedule_.moves.begin() + schedule_.move_begin[place],
                          schedule_.moves.begin() + schedule_.move_begin[place + 1]);
    const int32_t variable = schedule_.order[place];
    lanes_[Schedule::kAlways] = ~uint64_t{0};
    uint64_t values = kOddLanes;
    if (hidden_[variable]) {
      // A gate's output is forced one way or the other, so it is false unless forced true.
      values = 0;
      for (const auto& [literal, from, to] : moves) {
        values |= literal == positive(variable) && to == Schedule::kViolated ? lanes_[from] : 0;
      }
    }
    for (const auto& [literal, from, to] : moves) {
      const uint64_t pending = std::exchange(lanes_[from], 0);
      lanes_[to] |= pending & ~where_true(literal, values);
      lanes_[Schedule::kAlways] = ~uint64_t{0};
    }
  }

  // From the last layer back, which drops dead ends and merges states with the same solutions.
  Verdict build(const std::vector<int32_t>& layer_begin) {
    Builder builder;
    Branch off;
    Branch on;
    std::vector<int32_t> below{kTrueNode};  // [state of the next layer], its node
    std::vector<int32_t> nodes;
    const auto node_of = [&](int32_t state) { return state == kDeadEnd ? kDeadEnd : below[state]; };
    const auto fill = [&](Branch& branch, int32_t literal, int32_t state) {
      branch.clear();
      branch.literals.push_back(literal);
      branch.add_child(node_of(state));
      return node_of(state) != kDeadEnd;
    };
    for (int k = successors_.size() - 1; k > 0; --k) {
      const int32_t literal = positive(schedule_.order[layer_begin[k]]);
      nodes.clear();
      for (size_t edge = 0; edge < successors_[k].size(); edge += 2) {
        budget_.spend(kWorkPerState);
        const bool can_be_off = fill(off, negated(literal), successors_[k][edge]);
        const bool can_be_on = fill(on, literal, successors_[k][edge + 1]);
        if (can_be_off && can_be_on) {
          nodes.push_back(builder.decision(off, on));
        } else {
          nodes.push_back(can_be_off || can_be_on ? builder.conjunction(can_be_on ? on : off)
                                                  : kDeadEnd);
        }
      }
      std::swap(below, nodes);
    }
    const int32_t root = node_of(successors_[0][0]);
    return root == kDeadEnd ? Verdict{false, {}} : Verdict{true, extract(builder.nodes(), root)};
  }

  const Schedule& schedule_;
  const std::vector<bool>& hidden_;
  Budget& budget_;
  int num_words_;
  std::vector<uint64_t> lanes_;  // [flag] between the two transposes
  std::vector<uint64_t> flags_;  // One state.
  Layer layer_;
  Layer next_layer_;
  Ragged successors_;  // [layer][2 * state + value], a state of the next layer
};

}  // namespace

std::optional<Verdict> scan(const Schedule& schedule, const std::vector<bool>& hidden,
                            int64_t max_states, int64_t max_bytes, Budget& budget) {
  return Scan(schedule, hidden, budget).run(max_states, max_bytes);
}

}  // namespace cmrf::dnnf
