// Cuts a batch into chunks, so that working memory does not grow with the batch.
#pragma once

#include <algorithm>
#include <bit>

#include "csrc/methods/method.h"
#include "kernels/backend.h"

namespace cmrf::methods {

class Chunking {
 public:
  // `columns` is the width of the widest plane that the caller keeps for a chunk.
  Chunking(const Capacity& capacity, const Batch& batch, int64_t columns) {
    const auto group_rows =
        std::bit_ceil(static_cast<uint64_t>(std::min<int64_t>(batch.rows, kLanes)));
    largest_.batch = batch;
    largest_.row_bits = std::countr_zero(group_rows);
    if (batch.rows == 0 || batch.samples == 0) {
      return;
    }
    end_group_ = ceil_div<int64_t>(batch.rows, largest_.group_rows());
    largest_.first_word = batch.first_sample / largest_.word_samples();
    end_word_ = ceil_div<int64_t>(batch.first_sample + batch.samples, largest_.word_samples());

    const int64_t slots =
        std::clamp<int64_t>(capacity.chunk_plane_words / std::max<int64_t>(columns, 1),
                            capacity.min_chunk_slots, capacity.max_chunk_slots);
    // A group's odds take many planes, so a chunk has fewer groups than it may have slots.
    const int64_t groups = std::max<int64_t>(slots / 8, capacity.min_chunk_slots);
    largest_.groups = static_cast<int>(std::min(end_group_, groups));
    largest_.words =
        static_cast<int>(std::min(end_word_ - largest_.first_word, slots / largest_.groups));
  }

  // No chunk has more groups or more words than this one.
  const Chunk& largest() const { return largest_; }

  // Calls visit(chunk) with the first chunk of each range of groups.
  template <class Visit>
  void for_each_group_range(Visit visit) const {
    for (Chunk chunk = largest_; chunk.first_group < end_group_;
         chunk.first_group += chunk.groups) {
      chunk.groups =
          static_cast<int>(std::min<int64_t>(chunk.groups, end_group_ - chunk.first_group));
      visit(chunk);
    }
  }

  // Calls visit(chunk) with `chunk` and all later ones of its groups.
  template <class Visit>
  void for_each_from(Chunk chunk, Visit visit) const {
    for (; chunk.first_word < end_word_; chunk.first_word += chunk.words) {
      chunk.words = static_cast<int>(std::min<int64_t>(chunk.words, end_word_ - chunk.first_word));
      visit(chunk);
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for_each_group_range([&](const Chunk& first) { for_each_from(first, visit); });
  }

 private:
  Chunk largest_;
  int64_t end_group_ = 0;
  int64_t end_word_ = 0;
};

}  // namespace cmrf::methods
