#include "csrc/model/components.h"

namespace cmrf {

void append_in_columns(const Subformula& piece, Ragged& clauses) {
  for (int j = 0; j < piece.clauses.size(); ++j) {
    for (const Literal literal : piece.clauses[j]) {
      clauses.items.push_back(with_variable(literal, piece.columns[variable_of(literal)]));
    }
    clauses.end_list();
  }
}

Labels label_components(int num_vars, const Ragged& clauses) {
  const Ragged holding = clauses.transposed(2 * num_vars);
  Labels labels{0, std::vector<int>(num_vars, -1)};
  std::vector<bool> visited(clauses.size());
  std::vector<int> pending;
  for (int start = 0; start < clauses.size(); ++start) {
    if (visited[start]) {
      continue;
    }
    for (pending = {start}; !pending.empty();) {
      const int j = pending.back();
      pending.pop_back();
      if (visited[j]) {
        continue;
      }
      visited[j] = true;
      for (const Literal literal : clauses[j]) {
        if (int& label = labels.of_variable[variable_of(literal)]; label < 0) {
          label = labels.count;
          pending.insert(pending.end(), holding[literal].begin(), holding[literal].end());
          pending.insert(pending.end(), holding[negated(literal)].begin(),
                         holding[negated(literal)].end());
        }
      }
    }
    ++labels.count;
  }
  return labels;
}

std::vector<Subformula> split(const Ragged& clauses, const Labels& labels) {
  std::vector<Subformula> pieces(labels.count);
  std::vector<int> renamed(labels.of_variable.size());
  for (int v = 0; v < std::ssize(renamed); ++v) {
    if (const int label = labels.of_variable[v]; label >= 0) {
      renamed[v] = static_cast<int>(pieces[label].columns.size());
      pieces[label].columns.push_back(v);
    }
  }
  for (int j = 0; j < clauses.size(); ++j) {
    Ragged& piece = pieces[labels.of_variable[variable_of(clauses[j].front())]].clauses;
    for (const Literal literal : clauses[j]) {
      piece.items.push_back(with_variable(literal, renamed[variable_of(literal)]));
    }
    piece.end_list();
  }
  return pieces;
}

}  // namespace cmrf
