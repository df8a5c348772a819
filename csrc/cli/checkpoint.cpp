#include "csrc/cli/checkpoint.h"

#include <zlib.h>

#include <algorithm>
#include <bit>

#include "csrc/base/text.h"
#include "csrc/methods/problem.h"

namespace cmrf::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "cmrf checkpoint\n";
constexpr uint32_t kVersion = 1;

uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// The order of the fields is the format.
template <class AnyCheckpoint, class Visit>
void for_each_field(AnyCheckpoint& checkpoint, Visit& visit) {
  auto& [constraints, settings, data, state] = checkpoint;
  const auto each = [&](auto&... fields) { (visit(fields), ...); };
  each(constraints[0], constraints[1], constraints[2], constraints[3]);
  each(settings.seed, settings.steps, settings.samples, settings.prior, settings.holdout);
  each(data.rows, data.ones);
  each(state.step, state.approximate_steps, state.logits, state.damping, state.rate, state.gradient,
       state.variance);
}

struct Writer {
  template <class Number>
  void operator()(const Number& number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  template <class Number>
  void operator()(const std::vector<Number>& numbers) {
    (*this)(uint64_t{numbers.size()});
    bytes.append(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
  }

  std::string bytes;
};

struct Reader {
  void require_intact(bool condition, const char* what) const {
    require(condition, source, ": the checkpoint is damaged: ", what);
  }

  template <class Number>
  void operator()(Number& number) {
    take(&number, sizeof number);
  }

  template <class Number>
  void operator()(std::vector<Number>& numbers) {
    uint64_t size = 0;
    (*this)(size);
    require_intact(size <= rest.size() / sizeof(Number), "it is cut short");
    numbers.resize(size);
    take(numbers.data(), size * sizeof(Number));
  }

  void take(void* target, size_t bytes) {
    require_intact(bytes <= rest.size(), "it is cut short");
    std::copy_n(rest.begin(), bytes, static_cast<char*>(target));
    rest.remove_prefix(bytes);
  }

  std::string_view rest;
  const std::string& source;
};

// False for NaN.
template <class Number>
bool within(Number number, std::type_identity_t<Number> least, std::type_identity_t<Number> most) {
  return number >= least && number <= most;
}

bool is_consistent(const Checkpoint& checkpoint) {
  const auto& [constraints, settings, data, state] = checkpoint;
  const size_t num_vars = constraints[kVariableNumbers].size();
  const auto all_within = [&](const auto& numbers, auto least, auto most) {
    return numbers.size() == num_vars &&
           std::ranges::all_of(numbers, [&](auto number) { return within(number, least, most); });
  };
  return within(settings.steps, 1, Settings::kMaxSteps) &&
         within(settings.samples, 1, methods::kMaxSamples) &&
         within(settings.prior, 0, Settings::kMaxPrior) &&
         within(settings.holdout, 0, Settings::kMaxHoldout) && data.rows >= 1 &&
         all_within(data.ones, 0, data.rows) && within(state.step, 0, settings.steps) &&
         within(state.approximate_steps, 0, state.step) &&
         all_within(state.logits, -TrainingState::kMaxLogit, TrainingState::kMaxLogit) &&
         within(state.damping, TrainingState::kMinDamping, TrainingState::kMaxDamping) &&
         within(state.rate, 0, 1) && all_within(state.gradient, -1, 1) &&
         all_within(state.variance, 0, 1);
}

}  // namespace

std::string checkpoint_bytes(const Checkpoint& checkpoint) {
  Writer write{std::string(kMagic)};
  write(kVersion);
  for_each_field(checkpoint, write);
  write(checksum(write.bytes));
  return std::move(write.bytes);
}

Checkpoint parse_checkpoint(std::string_view bytes, const std::string& source) {
  require(bytes.starts_with(kMagic), source, " is not a checkpoint of cmrf train");
  Reader read{bytes.substr(kMagic.size()), source};
  uint32_t version = 0;
  read(version);
  require(version == kVersion, source, ": the checkpoint has format version ", version,
          ", and this release reads version ", kVersion);

  Checkpoint checkpoint;
  for_each_field(checkpoint, read);
  uint32_t stated = 0;
  read(stated);
  read.require_intact(read.rest.empty(), "there is data after the end");
  read.require_intact(stated == checksum(bytes.substr(0, bytes.size() - sizeof stated)),
                      "the checksum is wrong");
  read.require_intact(is_consistent(checkpoint), "a value is out of range");
  const StoredFormula& arrays = checkpoint.constraints;
  try {
    checkpoint.constraints = store(restore({arrays[0], arrays[1], arrays[2], arrays[3]}));
  } catch (const std::invalid_argument&) {
    read.require_intact(false, "its constraints cannot be read");
  }
  return checkpoint;
}

}  // namespace cmrf::cli
