#include "csrc/methods/run/circuit_sampler.h"

#include <algorithm>

#include "csrc/methods/run/chunking.h"

namespace cmrf::methods {
namespace {

// A group has 32 doubles for each coin, so this keeps its logits within 4 planes of a chunk.
constexpr int64_t kWordsPerCoin = 16;

// Calls visit(groups, index of the first) for ranges of a chunk's groups, each small enough for one
// launch and for memory.
template <class Visit>
void for_each_affordable_range(const Capacity& capacity, const CircuitView& circuit,
                               const Chunk& chunk, Visit visit) {
  const auto most = static_cast<int>(std::clamp<int64_t>(
      capacity.chunk_plane_words / (kWordsPerCoin * circuit.num_coins()), 1, chunk.groups));
  for (int first = 0; first < chunk.groups; first += most) {
    Chunk range = chunk;
    range.first_group += first;
    range.groups = std::min(most, chunk.groups - first);
    visit(range, first);
  }
}

void evaluate(Backend& backend, CircuitLaunch launch, const Chunk& groups) {
  const auto states = backend.allocate<WordState>(groups.groups);
  launch.groups = {groups.with_fresh_words(1), states.get()};
  backend.run(ResetWords{launch.groups});
  backend.run(launch);
  checked_summary(backend, launch.groups);
}

}  // namespace

void query_circuit(Backend& backend, const Problem& problem, const CircuitView& circuit,
                   Query query, const double* direction, double* out, double* digits) {
  const CircuitLaunch launch{query, circuit, problem.potentials, {}, direction, out, digits};
  Chunking(backend.capacity(), {problem.batch.rows, 1}, 1).for_each([&](const Chunk& chunk) {
    for_each_affordable_range(
        backend.capacity(), circuit, chunk,
        [&](const Chunk& groups, int /*first*/) { evaluate(backend, launch, groups); });
  });
}

void CircuitSampler::sample(const Words& words) {
  for_each_affordable_range(
      backend_.capacity(), circuit_, words.chunk, [&](const Chunk& range, int first) {
        if (!odds_ || odds_->groups().first_group != range.first_group) {
          prepare_odds(range);
        }
        const int64_t slot = int64_t{first} * range.words;
        const TileLaunch launch{
            .kernel = TileKernel::kCircuit,
            .key = key_,
            .total_steps = 1,
            .part = {.num_vars = circuit_.num_vars,
                     .column = circuit_.column,
                     .size = circuit_.size},
            .circuit = circuit_,
            .odds = odds_->view(),
            .words = {range, words.states + slot, words.values + slot * words.columns, nullptr,
                      words.columns}};
        run_tiles(backend_, launch);
      });
}

void CircuitSampler::prepare_odds(const Chunk& groups) {
  const int coins = circuit_.num_coins();
  odds_.reset();
  coin_logits_.reset();
  coin_logits_ = backend_.allocate<double>(groups.num_rows() * coins);
  evaluate(backend_, {Query::kCoinLogits, circuit_, potentials_, {}, nullptr, coin_logits_.get()},
           groups);
  odds_.emplace(
      backend_,
      Potentials{.logits = {coin_logits_.get(), true, groups.row(0, 0) * coins}, .columns = coins},
      groups);
}

}  // namespace cmrf::methods
