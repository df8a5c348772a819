#include "csrc/methods/plan/part.h"

#include <algorithm>
#include <cmath>

#include "csrc/methods/plan/colouring.h"
#include "csrc/model/simplify.h"

namespace cmrf {
namespace {

// Treating an extremal formula as any other is slower and no less exact.
constexpr int64_t kExtremalWorkPerLiteral = 256;

bool is_short(std::span<const Literal> clause) {
  return clause.size() <= kernels::kLongestShortClause;
}

int common_length(const Ragged& clauses) {
  for (int j = 0; j < clauses.size(); ++j) {
    if (clauses[j].size() < 2 || !is_short(clauses[j]) || clauses[j].size() != clauses[0].size()) {
      return 0;
    }
  }
  return clauses.size() > 0 ? static_cast<int>(clauses[0].size()) : 0;
}

// Fair coins redraw this share of the variables at first, and it roughly halves with each round.
// Drawing all is faster until only one lane in a thousand wants a given variable.
int count_dense_rounds(int num_vars, const Ragged& clauses) {
  double share = 0;
  for (int j = 0; j < clauses.size(); ++j) {
    const auto length = static_cast<int>(clauses[j].size());
    share += std::ldexp(length, -length) / num_vars;
  }
  return 1 + std::ilogb(std::clamp(share * 1024, 1.0, 1024.0));
}

}  // namespace

Part::Part(std::span<const int32_t> columns, const Ragged& clauses) : clauses_(clauses) {
  Ragged colours = colour_variables(static_cast<int>(columns.size()), clauses);
  colour_begin_ = std::move(colours.begin);
  renamed_.resize(columns.size());
  for (const int v : colours.items) {
    renamed_[v] = num_vars();
    column_.push_back(columns[v]);
  }
  for (Literal& literal : clauses_.items) {
    literal = with_variable(literal, renamed_[variable_of(literal)]);
  }
  for (int j = 0; j < clauses_.size(); ++j) {
    std::sort(clauses_.items.begin() + clauses_.begin[j],
              clauses_.items.begin() + clauses_.begin[j + 1]);
  }
  extremal_ =
      is_extremal(num_vars(), clauses_, kExtremalWorkPerLiteral * std::ssize(clauses_.items));
  clause_length_ = common_length(clauses_);
  dense_rounds_ = count_dense_rounds(num_vars(), clauses_);
  index_short_clauses();
  index_long_clauses();
}

void Part::index_short_clauses() {
  const Ragged holding = clauses_.transposed(2 * num_vars());
  for (Literal literal = 0; literal < holding.size(); ++literal) {
    for (const int j : holding[literal]) {
      if (is_short(clauses_[j])) {
        if (clause_length_ == 0) {
          others_.items.push_back(static_cast<int>(clauses_[j].size()) - 1);
        }
        for (const Literal other : clauses_[j]) {
          if (other != literal) {
            others_.items.push_back(other * kernels::kLiteralScale);
          }
        }
      }
    }
    others_.end_list();
  }
}

void Part::index_long_clauses() {
  for (int j = 0; j < clauses_.size(); ++j) {
    if (!is_short(clauses_[j])) {
      clause_at_.insert(clause_at_.end(), clauses_[j].size(), long_clauses_.size());
      long_clauses_.push_back(clauses_[j]);
    }
  }
  if (long_clauses_.size() > 0) {
    places_ = Ragged::grouped(2 * num_vars(), [&](auto add) {
      for (int place = 0; place < std::ssize(long_clauses_.items); ++place) {
        add(long_clauses_.items[place], place);
      }
    });
  }
}

kernels::PartView Part::view(const Uploader& upload) const {
  return {.num_vars = num_vars(),
          .column = upload(column_),
          .by_column = upload(renamed_),
          .clauses = upload(clauses_),
          .clause_length = clause_length_,
          .extremal = extremal_,
          .dense_rounds = dense_rounds_,
          .size = num_vars() + std::ssize(clauses_.items),
          .num_colours = static_cast<int>(colour_begin_.size()) - 1,
          .colour_begin = upload(colour_begin_),
          .others_begin = upload(others_.begin),
          .others = upload(others_.items),
          .long_clauses = upload(long_clauses_),
          .num_long_literals = static_cast<int>(long_clauses_.items.size()),
          .places_begin = upload(places_.begin),
          .places = upload(places_.items),
          .clause_at = upload(clause_at_)};
}

}  // namespace cmrf
