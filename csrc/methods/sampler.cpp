#include "csrc/methods/sampler.h"

#include <deque>

#include "csrc/methods/run/chunking.h"
#include "csrc/methods/run/part_run.h"

namespace cmrf::methods {
namespace {

Odds propagated_odds(Backend& backend, const Problem& problem, const Chunk& groups) {
  Odds odds(backend, problem.potentials, groups);
  odds.propagate(backend, problem.formula);
  return odds;
}

// With no clause to violate, the first round of `nelson` is the last.
void draw_independently(Backend& backend, const PartView& part, const Odds& odds,
                        const Words& words, Key key) {
  backend.run(ResetWords{words});
  backend.run(TileLaunch{.kernel = TileKernel::kNelson,
                         .key = fork_key(key, Stream::kResampling),
                         .total_steps = 1,
                         .end_step = 1,
                         .part = part,
                         .odds = odds.view(),
                         .words = words,
                         .num_active = words.chunk.slots()});
}

}  // namespace

// Coins are addressed by column, so parts are independent although they share a key.
Statistics sample(Backend& backend, const Problem& problem, const Strategy& strategy,
                  const Sink& sink, int sink_columns) {
  const FormulaView& formula = problem.formula;
  const int columns = problem.potentials.columns;
  const Chunking chunking(backend.capacity(), problem.batch, std::max(columns, sink_columns));
  const Chunk& largest = chunking.largest();
  const WordsBuffer buffer(backend, largest.with_pilot_words(pilot_words(largest)).slots(),
                           columns);
  Statistics statistics;
  chunking.for_each_group_range([&](const Chunk& first) {
    const Odds odds = propagated_odds(backend, problem, first);
    std::deque<PartRun> runs;
    std::vector<Sampler> samplers;
    for (int part = 0; part < std::ssize(formula.parts); ++part) {
      if (formula.parts[part].has_hidden() && !strategy.method->supports_hidden_variables()) {
        throw RowFailure(RowFailure::Cause::kHiddenVariables, 0);
      }
      runs.push_back({backend, problem, part, odds, strategy, statistics});
      samplers.push_back(strategy.method->prepare(runs.back()));
    }
    chunking.for_each_from(first, [&](const Chunk& chunk) {
      const Words words = buffer.view(chunk);
      if (formula.loose.num_vars > 0) {
        draw_independently(backend, formula.loose, odds, words, strategy.key);
      }
      for (PartRun& run : runs) {
        run.start(words);
        samplers[run.index](words);
      }
      sink({chunk, columns, words.values});
      backend.poll();
    });
  });
  return statistics;
}

void propagate_pins(Backend& backend, const Problem& problem, uint8_t* pinned_true,
                    uint8_t* pinned_false) {
  const int columns = problem.potentials.columns;
  Chunking(backend.capacity(), {problem.batch.rows, 1}, columns).for_each([&](const Chunk& chunk) {
    const Odds odds = propagated_odds(backend, problem, chunk);
    backend.run(Unpack{{chunk, columns, odds.pins().values}, columns, pinned_true});
    backend.run(Unpack{{chunk, columns, odds.pins().carry}, columns, pinned_false});
  });
}

}  // namespace cmrf::methods
