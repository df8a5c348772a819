// Three-valued assignments, and sweeps that update them one variable at a time.
#pragma once

#include "kernels/formula_view.h"

namespace cmrf::kernels {

// What is known of a literal, or of a disjunction of literals.
template <class Word>
struct Truth {
  Word is_true;
  Word is_false;

  static CMRF_INLINE Truth empty_clause() { return {Word{}, ~Word{}}; }

  CMRF_INLINE Truth operator|(const Truth& other) const {
    return {is_true | other.is_true, is_false & other.is_false};
  }
};

// What a literal's clauses ask of it, given their other literals.
template <class Word>
struct Demand {
  Word must{};  // in some clause all others are known false
  Word may{};   // in some clause no other is known true

  CMRF_INLINE void add_clause(const Truth<Word>& others) {
    must |= others.is_false;
    may |= ~others.is_true;
  }
};

template <class Word, class Team>
class PartialState {
 public:
  CMRF_INLINE PartialState(Team& team, const PartView& part, Word* scratch)
      : team_(team),
        part_(part),
        known_(scratch),
        before_(reinterpret_cast<Truth<Word>*>(known_ + 2 * int64_t{part.num_vars})),
        after_(before_ + part.long_clauses.count) {}

  CMRF_INLINE Truth<Word> truth(Literal literal) const {
    const auto index = static_cast<uint32_t>(literal);  // Unsigned, it needs no widening.
    return {known_[index], known_[index ^ 1U]};
  }

  CMRF_INLINE void set(int v, const Truth<Word>& value) {
    known_[positive(v)] = value.is_true;
    known_[negated(positive(v))] = value.is_false;
  }

  // Sets each variable in turn to update(v, demand for v, demand for not v).
  template <class Update>
  CMRF_INLINE void sweep(Update update) {
    if (part_.long_clauses.count > 0) {
      team_.each(0, part_.long_clauses.count, [&](int j) CMRF_LAMBDA { summarize_long_clause(j); });
    }
    for (int colour = 0; colour < part_.num_colours; ++colour) {
      team_.each(part_.colour_begin[colour], part_.colour_begin[colour + 1],
                 [&](int v) CMRF_LAMBDA {
                   set(v, update(v, demand(positive(v)), demand(negated(positive(v)))));
                   if (part_.long_clauses.count > 0) {
                     pass_in_long_clauses(positive(v));
                     pass_in_long_clauses(negated(positive(v)));
                   }
                 });
    }
  }

  CMRF_INLINE Word lanes_with_unknowns() const {
    return team_.any_of(0, part_.num_vars, [&](int v) CMRF_LAMBDA {
      const Truth<Word> value = truth(positive(v));
      return ~(value.is_true | value.is_false);
    });
  }

  // The lanes with a variable that is both true and false, or with a clause known to be false.
  CMRF_INLINE Word lanes_in_conflict() const {
    const Word contradicted = team_.any_of(0, part_.num_vars, [&](int v) CMRF_LAMBDA {
      const Truth<Word> value = truth(positive(v));
      return value.is_true & value.is_false;
    });
    const ClauseView& clauses = part_.clauses;
    return contradicted | team_.any_of(0, clauses.count, [&](int j) CMRF_LAMBDA {
      return disjunction(clauses.literals + clauses.begin[j],
                         clauses.begin[j + 1] - clauses.begin[j])
          .is_false;
    });
  }

 private:
  CMRF_INLINE Truth<Word> disjunction(const Literal* literals, int count) const {
    auto result = Truth<Word>::empty_clause();
    repeat_short<4, 2, 1>(count, [&](int k) CMRF_LAMBDA { result = result | truth(literals[k]); });
    return result;
  }

  CMRF_INLINE Demand<Word> demand(Literal literal) const {
    Demand<Word> result;
    const Literal* end = part_.others + part_.others_begin[literal + 1];
    for (const Literal* at = part_.others + part_.others_begin[literal]; at != end; at += *at + 1) {
      result.add_clause(disjunction(at + 1, *at));
    }
    if (part_.long_clauses.count > 0) {
      for (int i = part_.places_begin[literal]; i < part_.places_begin[literal + 1]; ++i) {
        const int place = part_.places[i];
        result.add_clause(before_[part_.clause_at[place]] | after_[place]);
      }
    }
    return result;
  }

  // A sweep meets a clause's literals in order. The others are thus those before, which a running
  // summary follows, and those after, which still have the values that the sweep started with.
  CMRF_INLINE void summarize_long_clause(int j) {
    const ClauseView& clauses = part_.long_clauses;
    auto after = Truth<Word>::empty_clause();
    before_[j] = after;
    for (int place = clauses.begin[j + 1] - 1; place >= clauses.begin[j]; --place) {
      after_[place] = after;
      after = after | truth(clauses.literals[place]);
    }
  }

  CMRF_INLINE void pass_in_long_clauses(Literal literal) {
    for (int i = part_.places_begin[literal]; i < part_.places_begin[literal + 1]; ++i) {
      Truth<Word>& before = before_[part_.clause_at[part_.places[i]]];
      before = before | truth(literal);
    }
  }

  Team& team_;
  PartView part_;
  Word* known_;          // [literal] known to be true
  Truth<Word>* before_;  // [long clause]
  Truth<Word>* after_;   // [place]
};

}  // namespace cmrf::kernels
