#include "csrc/model/formula.h"

#include <algorithm>

#include "csrc/base/text.h"

namespace cmrf {

void check_size(int64_t num_vars, int64_t num_clauses, int64_t num_literals) {
  require(num_vars >= 0, "the number of variables must not be negative, got ", num_vars);
  require(num_vars <= kMaxVariables, num_vars, " variables are past the limit of ", kMaxVariables);
  require(num_clauses <= kMaxClauses, num_clauses, " clauses are past the limit of ", kMaxClauses);
  require(num_literals <= kMaxLiterals, num_literals, " literals are past the limit of ",
          kMaxLiterals);
}

std::vector<Literal> from_dimacs_clause(std::span<const int64_t> clause, int64_t num_vars,
                                        const std::function<std::string()>& name) {
  std::vector<Literal> result;
  result.reserve(clause.size());
  for (const int64_t literal : clause) {
    if (literal == 0 || literal < -num_vars || literal > num_vars) {
      reject(name(), " has the literal ", literal, ", but literals are 1 to ", num_vars,
             " and their negations");
    }
    result.push_back(from_dimacs_literal(literal));
  }
  return result;
}

Ragged from_dimacs_clauses(const DimacsClauses& clauses, int64_t num_vars, const char* name) {
  int64_t num_literals = 0;
  for (const auto& clause : clauses) {
    num_literals += std::ssize(clause);
  }
  check_size(num_vars, std::ssize(clauses), num_literals);
  Ragged result;
  result.items.reserve(num_literals);
  for (const auto& clause : clauses) {
    result.push_back(from_dimacs_clause(clause, num_vars,
                                        [&] { return concat(name, "[", result.size(), "]"); }));
  }
  return result;
}

DimacsClauses to_dimacs_clauses(const Ragged& clauses) {
  DimacsClauses result(clauses.size());
  for (int j = 0; j < clauses.size(); ++j) {
    std::ranges::transform(clauses[j], std::back_inserter(result[j]), to_dimacs_literal);
  }
  return result;
}

void require_all_shown(const Formula& formula, const char* operation) {
  require(formula.num_hidden == 0, operation,
          " needs a column for every variable, but these constraints hide ", formula.num_hidden);
}

Formula projected(const Formula& formula, std::span<const int32_t> shown) {
  require(formula.soft_clauses.size() == 0, "project the constraints before adding soft clauses");
  const int total = formula.num_vars + formula.num_hidden;
  Formula result{.multiplier = formula.multiplier};
  std::vector<int> renamed(total, -1);
  for (const int v : shown) {
    require(renamed[v] < 0, "the projection lists variable ", v + 1, " twice");
    renamed[v] = result.num_vars++;
    result.file_numbers.push_back(formula.file_number(v));
    if (!formula.names.empty()) {
      result.names.push_back(formula.names[v]);
    }
    if (!formula.log_weights.empty()) {
      result.log_weights.push_back(formula.log_weights[positive(v)]);
      result.log_weights.push_back(formula.log_weights[negated(positive(v))]);
    }
  }
  for (int& name : renamed) {
    name = name >= 0 ? name : result.num_vars + result.num_hidden++;
  }
  result.clauses = formula.clauses;
  for (Literal& literal : result.clauses.items) {
    literal = with_variable(literal, renamed[variable_of(literal)]);
  }
  return result;
}

std::string name_list(const Formula& formula) {
  std::string text(formula.names.empty() ? formula.num_vars : 0, '\n');
  for (const std::string& name : formula.names) {
    text.append(name).push_back('\n');
  }
  return text;
}

std::string describe_clause(std::span<const Literal> clause) {
  constexpr size_t kShown = 12;
  std::string text;
  for (const Literal literal : clause.first(std::min(clause.size(), kShown))) {
    text += concat(text.empty() ? "" : " ", to_dimacs_literal(literal));
  }
  return concat("(", text, clause.size() > kShown ? " ...)" : ")");
}

}  // namespace cmrf
