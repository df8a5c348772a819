#include "csrc/methods/relaxation/rejection.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "csrc/methods/plan/part_plan.h"
#include "csrc/methods/relaxation/relaxation.h"
#include "csrc/methods/sampler.h"
#include "kernels/device_array.h"

namespace cmrf::methods {
namespace {

// Each block of a row's samples has its own sequence of candidates, and sample i of the block is
// the i-th that is accepted. So no sample depends on the batch or the chunk that asks for it. A
// chunk draws its first block from the start, so blocks are short where rows leave it few samples.
int64_t block_samples(int64_t rows) { return std::clamp<int64_t>(16'384 / rows, 128, 2048); }

// Narrower vectors would be no faster.
constexpr int64_t kFewestCandidates = 128;

template <class T>
std::vector<T> to_host(Backend& backend, const T* data, int64_t count) {
  std::vector<T> values(count);
  backend.copy(values.data(), data, count * sizeof(T));
  return values;
}

// A row's logits, infinite where it is pinned.
std::vector<double> pinned_logits(Backend& backend, const Odds& odds, int group, int lane) {
  const OddsView& view = odds.view();
  const int64_t start = odds.groups().row(group, lane) * view.columns - view.logits.first;
  std::vector<double> logits;
  if (view.logits.is_double) {
    logits = to_host(backend, static_cast<const double*>(view.logits.data) + start, view.columns);
  } else {
    const auto narrow =
        to_host(backend, static_cast<const float*>(view.logits.data) + start, view.columns);
    logits.assign(narrow.begin(), narrow.end());
  }
  for (const auto& [plane, pin] :
       {std::pair(view.pinned_true, kInfinity), {view.pinned_false, -kInfinity}}) {
    const auto pins = to_host(backend, plane + view.entry(group, 0), view.columns);
    for (int c = 0; c < view.columns; ++c) {
      logits[c] = ((pins[c] >> lane) & 1U) != 0 ? pin : logits[c];
    }
  }
  return logits;
}

// A row's exact logits in the columns of a part, or nothing if the rounded ones are all there is.
std::vector<double> exact_logits(Backend& backend, const OddsView& odds, int64_t row,
                                 const PartView& part) {
  const ExactLogits& exact = odds.logits.exact;
  std::vector<double> own;
  if (exact.data != nullptr) {
    const int64_t width = exact.width();
    const auto all = to_host(backend, exact.data + (row * odds.columns - odds.logits.first) * width,
                             odds.columns * width);
    std::vector<int32_t> columns = to_host(backend, part.column, part.num_vars);
    std::ranges::sort(columns);
    for (const int column : columns) {
      own.insert(own.end(), all.begin() + column * width, all.begin() + (column + 1) * width);
    }
  }
  return own;
}

void move_lanes(Backend& backend, const std::vector<LaneMove>& moves, const Bits& from,
                const Words& to, const PartView& part) {
  std::vector<int32_t> begin;
  for (int index = 0; index < std::ssize(moves); ++index) {
    if (index == 0 || moves[index].to / kLanes != moves[index - 1].to / kLanes) {
      begin.push_back(index);
    }
  }
  begin.push_back(static_cast<int32_t>(moves.size()));
  const DeviceArray<int32_t> ranges(backend, begin);
  const DeviceArray<LaneMove> list(backend, moves);
  backend.run(MoveLanes{static_cast<int>(begin.size()) - 1, ranges.data(), list.data(), from,
                        Bits{to.chunk, to.columns, to.values}, part});
}

}  // namespace

void draw_candidates(Backend& backend, const Relaxation& relaxation, const Batch& batch, Key key,
                     const std::function<void(const Bits&, const std::vector<Lanes>&)>& use) {
  const Problem problem{
      relaxation.formula,
      {{relaxation.logits, true, 0, relaxation.exact}, relaxation.formula.parts[0].view.num_vars},
      batch};
  methods::sample(backend, problem, {relaxation.method, relaxation.budget, key},
                  [&](const Bits& x) {
                    const DeviceArray<Lanes> rejected(backend, x.chunk.slots());
                    backend.run(FindRejected{relaxation.dropped, x, rejected.data()});
                    std::vector<Lanes> lanes = rejected.to_host();
                    for (int slot = 0; slot < x.chunk.slots(); ++slot) {
                      lanes[slot] = x.chunk.lanes(slot) & ~lanes[slot];
                    }
                    use(x, lanes);
                  });
}

void RejectionSampler::sample(const Words& words, double cost,
                              const std::function<void(int64_t)>& done,
                              const std::function<void(int, Lanes)>& otherwise) {
  const Chunk& chunk = words.chunk;
  std::vector<WordState> states = to_host(backend_, words.states, chunk.slots());
  for (int group = 0; group < chunk.groups; ++group) {
    const std::span own(states.begin() + group * chunk.words, chunk.words);
    for (int lane = 0; lane < chunk.rows_in(group); ++lane) {
      const Lanes row = chunk.first_row_lanes() << lane;
      if (std::ranges::none_of(own, [&](const WordState& s) { return (s.todo & row) != 0; })) {
        continue;
      }
      const Relaxation* relaxation = relaxation_of(group, lane);
      if (relaxation != nullptr && relaxation->cost <= cost) {
        try {
          fill(words, group, lane, states);
        } catch (const RowFailure& failure) {
          throw RowFailure(failure.cause, chunk.row(group, lane), failure.steps);
        }
        for (WordState& state : own) {
          done(count_lanes(state.todo & row));
          state.todo &= ~row;
        }
        backend_.copy(words.states + group * chunk.words, own.data(), own.size_bytes());
        if (chunk.first_sample_in(chunk.words - 1) + chunk.word_samples() >= chunk.batch.samples) {
          relaxations_.erase(chunk.row(group, lane));  // No later chunk has the row.
        }
      } else if (otherwise) {
        otherwise(group, row);
        backend_.copy(own.data(), words.states + group * chunk.words, own.size_bytes());
      }
    }
  }
}

const Relaxation* RejectionSampler::relaxation_of(int group, int lane) {
  const int64_t row = odds_.groups().row(group, lane);
  const auto [entry, is_new] = relaxations_.try_emplace(row);
  if (is_new && part_.source != nullptr) {
    entry->second = find_relaxation(
        part_.source->piece(), pinned_logits(backend_, odds_, group, lane), most_cost_, backend_);
  }
  return entry->second.get();
}

void RejectionSampler::fill(const Words& words, int group, int lane,
                            const std::vector<WordState>& states) {
  const Chunk& chunk = words.chunk;
  Relaxation relaxation = *relaxation_of(group, lane);
  std::optional<DeviceArray<double>> exact;
  if (const auto own = exact_logits(backend_, odds_.view(), chunk.row(group, lane), part_.view);
      !own.empty()) {
    relaxation.exact = {exact.emplace(backend_, own).data(), odds_.view().logits.exact.places};
  }
  const Key row_key = fork_key(key_, Stream::kRejection, chunk.row(group, lane));
  // Samples are counted from the start of the whole stream.
  const int64_t origin = chunk.first_word * chunk.word_samples();
  const int64_t end = std::min(origin + int64_t{chunk.words} * chunk.word_samples(),
                               chunk.batch.first_sample + chunk.batch.samples);
  const int64_t length = block_samples(chunk.batch.rows);
  for (int64_t block = origin / length; block * length < end; ++block) {
    const int64_t block_end = std::min((block + 1) * length, end);
    int64_t next = block * length;
    const auto place = [&](const Bits& candidates, const std::vector<Lanes>& accepted) {
      std::vector<LaneMove> moves;
      for (int slot = 0; slot < std::ssize(accepted); ++slot) {
        for (Lanes left = accepted[slot]; left != 0 && next < block_end; left &= left - 1, ++next) {
          const auto to = static_cast<int32_t>(int64_t{group} * chunk.words * kLanes +
                                               ((next - origin) << chunk.row_bits) + lane);
          if (next >= origin && ((states[to / kLanes].todo >> (to % kLanes)) & 1U) != 0) {
            moves.push_back({slot * kLanes + lowest_lane(left), to});
          }
        }
      }
      move_lanes(backend_, moves, candidates, words, part_.view);
    };
    for (Batch batch; next < block_end; batch.first_sample += batch.samples) {
      const auto missing = static_cast<double>(block_end - next);
      batch.samples = std::max(
          kFewestCandidates,
          static_cast<int64_t>((missing + 2 * std::sqrt(missing)) / relaxation.acceptance));
      draw_candidates(backend_, relaxation, batch, fork_key(row_key, Stream::kRejection, block),
                      place);
    }
  }
}

}  // namespace cmrf::methods
