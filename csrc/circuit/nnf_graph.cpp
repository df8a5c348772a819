#include "csrc/circuit/nnf_graph.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <unordered_map>

#include "csrc/circuit/cnf.h"

namespace cmrf::dnnf {
namespace {

class Reader {
 public:
  Reader(int num_vars, const std::string& source) : num_vars_(num_vars), source_(source) {}

  NnfGraph read(std::string_view text) {
    for (; !text.empty(); ++line_) {
      rest_ = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), rest_.size() + 1));
      read_line();
    }
    if (graph_.nodes.empty()) {
      reject_nnf(source_, 1, "the file declares no node");
    }
    link();
    return std::move(graph_);
  }

 private:
  struct Arc {
    int64_t from;
    int64_t to;
    int64_t line;
  };

  [[noreturn]] void reject(const std::string& cause) const { reject_nnf(source_, line_, cause); }

  std::string_view next_word() {
    constexpr std::string_view kBlanks = " \t\r";
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(kBlanks)));
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kBlanks));
    rest_.remove_prefix(word.size());
    return word;
  }

  int64_t to_integer(std::string_view word) const {
    if (word.empty()) {
      reject("the line ends before its closing 0");
    }
    int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) {
      std::string shown(word.substr(0, 32));
      std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
      reject("expected an integer, found '" + shown + "'");
    }
    return value;
  }

  void read_line() {
    const std::string_view word = next_word();
    if (word.empty() || word == "c") {
      return;
    }
    if (word == "nnf") {
      reject("this is the format of c2d; expected that of d4 and Ganak");
    }
    if (word == "o" || word == "a" || word == "t" || word == "f") {
      read_node(static_cast<NnfGraph::Kind>(word[0]));
    } else {
      read_arc(to_integer(word));
    }
    if (!next_word().empty()) {
      reject("the line goes on after its closing 0");
    }
  }

  void read_node(NnfGraph::Kind kind) {
    const int64_t id = to_integer(next_word());
    if (to_integer(next_word()) != 0) {
      reject("expected 0 after the node's number");
    }
    if (!index_of_.emplace(id, static_cast<int32_t>(graph_.nodes.size())).second) {
      reject("node " + std::to_string(id) + " is declared twice");
    }
    graph_.nodes.push_back({kind, line_});
  }

  void read_arc(int64_t from) {
    arcs_.push_back({from, to_integer(next_word()), line_});
    while (const int64_t literal = to_integer(next_word())) {
      if (literal < -num_vars_ || literal > num_vars_) {
        reject("literal " + std::to_string(literal) + " is beyond the " +
               std::to_string(num_vars_) + " variables");
      }
      const auto variable = static_cast<int32_t>(std::abs(literal) - 1);
      graph_.literals.items.push_back(positive(variable) + (literal < 0));
    }
    graph_.literals.end_list();
  }

  int32_t find_node(int64_t id) const {
    const auto found = index_of_.find(id);
    if (found == index_of_.end()) {
      reject("node " + std::to_string(id) + " is not declared");
    }
    return found->second;
  }

  void link() {
    std::vector<int32_t> origins;
    for (const Arc& arc : arcs_) {
      line_ = arc.line;
      origins.push_back(find_node(arc.from));
      graph_.targets.push_back(find_node(arc.to));
      const NnfGraph::Kind kind = graph_.nodes[origins.back()].kind;
      if (kind == NnfGraph::Kind::kTrue || kind == NnfGraph::Kind::kFalse) {
        reject("an arc leaves the constant node " + std::to_string(arc.from));
      }
    }
    graph_.arcs = group_by_key(static_cast<int>(graph_.nodes.size()), [&](auto emit) {
      for (int32_t arc = 0; arc < std::ssize(origins); ++arc) {
        emit(origins[arc], arc);
      }
    });
  }

  int num_vars_;
  const std::string& source_;
  int64_t line_ = 1;
  std::string_view rest_;  // Of the line.
  std::unordered_map<int64_t, int32_t> index_of_;
  std::vector<Arc> arcs_;
  NnfGraph graph_;
};

}  // namespace

NnfGraph read_nnf_graph(std::string_view text, int num_vars, const std::string& source) {
  return Reader(num_vars, source).read(text);
}

void reject_nnf(const std::string& source, int64_t line, const std::string& cause) {
  throw std::invalid_argument(source + ":" + std::to_string(line) + ": " + cause);
}

}  // namespace cmrf::dnnf
