#include "csrc/compile/schedule.h"

#include <algorithm>
#include <utility>

#include "csrc/compile/gates.h"
#include "csrc/compile/scan_orders.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

constexpr int64_t kGateWorkPerLiteral = 200;

class Scheduler {
 public:
  // `holders` lists the clauses of each literal.
  Scheduler(const Ragged& clauses, const Ragged& holders, Budget& budget)
      : holders_(holders),
        budget_(budget),
        rests_(clauses.size()),
        last_literal_flags_(holders.size(), -1) {
    budget_.spend(2 * std::ssize(clauses.items) + holders.size());
    for (int c = 0; c < clauses.size(); ++c) {
      for (const int32_t literal : clauses[c]) {
        ++rests_[c].size;
        rests_[c].literal_xor ^= literal;
      }
    }
  }

  const Schedule& schedule() const { return schedule_; }

  void read(int32_t variable) {
    read_literal(positive(variable));
    read_literal(negated(positive(variable)));
    schedule_.order.push_back(variable);
    schedule_.move_begin.push_back(static_cast<int32_t>(schedule_.moves.size()));
  }

  // Returns nothing if some clause is empty, or has not been read to its end.
  std::optional<Schedule> finish() && {
    const auto has_ended = [](const Rest& rest) { return rest.flag == Schedule::kViolated; };
    return std::ranges::all_of(rests_, has_ended) ? std::optional(std::move(schedule_))
                                                  : std::nullopt;
  }

 private:
  // The literals of a clause that are still to be read.
  struct Rest {
    int32_t size = 0;
    int32_t literal_xor = 0;
    int32_t flag = Schedule::kAlways;
  };

  void read_literal(int32_t literal) {
    budget_.spend(8 + 12 * std::ssize(holders_[literal]));
    if (const int32_t flag = last_literal_flags_[literal]; flag >= 0) {
      schedule_.moves.push_back({literal, flag, Schedule::kViolated});
      free_flags_.push_back(flag);
    }
    for (const int32_t c : holders_[literal]) {
      Rest& rest = rests_[c];
      const int32_t from = rest.flag;
      const bool begun = from != Schedule::kAlways;
      rest.literal_xor ^= literal;
      if (--rest.size == 0) {
        rest.flag = Schedule::kViolated;
      } else if (rest.size == 1) {
        if (begun) {
          free_flags_.push_back(from);
        }
        int32_t& shared = last_literal_flags_[rest.literal_xor];
        rest.flag = shared = shared < 0 ? new_flag() : shared;
      } else if (!begun) {
        rest.flag = new_flag();
      }
      if (rest.size > 0 || !begun) {
        schedule_.moves.push_back({literal, from, rest.flag});
      }
    }
  }

  int32_t new_flag() {
    if (free_flags_.empty()) {
      return schedule_.num_flags++;
    }
    const int32_t flag = free_flags_.back();
    free_flags_.pop_back();
    return flag;
  }

  const Ragged& holders_;
  Budget& budget_;
  std::vector<Rest> rests_;                  // [clause]
  std::vector<int32_t> last_literal_flags_;  // [literal], or -1
  std::vector<int32_t> free_flags_;
  Schedule schedule_;
};

std::optional<Schedule> schedule_in_order(const std::vector<int32_t>& shown, Scheduler scheduler,
                                          GateFollower gates, int64_t max_flags) {
  size_t num_read = 0;
  const auto read_known = [&] {
    for (gates.follow(); num_read < gates.order().size(); ++num_read) {
      scheduler.read(gates.order()[num_read]);
    }
  };
  read_known();
  for (const int32_t variable : shown) {
    gates.add_input(variable);
    read_known();
    if (scheduler.schedule().num_flags > max_flags) {
      return std::nullopt;
    }
  }
  return std::move(scheduler).finish();
}

}  // namespace

std::optional<Schedule> find_schedule(const Ragged& clauses, const std::vector<bool>& hidden,
                                      int64_t max_flags, Budget& budget) {
  const Ragged holders = clauses.transposed(2 * static_cast<int>(hidden.size()));
  const int64_t gate_work = kGateWorkPerLiteral * std::ssize(clauses.items);
  std::optional<Schedule> best;
  for (const std::vector<int32_t>& shown : scan_orders(clauses, hidden, budget)) {
    if (std::optional<Schedule> schedule =
            schedule_in_order(shown, Scheduler(clauses, holders, budget),
                              GateFollower(clauses, hidden, gate_work, budget), max_flags)) {
      max_flags = schedule->num_flags - 1;
      best = std::move(schedule);
    }
  }
  return best;
}

}  // namespace cmrf::dnnf
