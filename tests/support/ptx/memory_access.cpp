// Loads, stores, atomic updates, and the conversion of addresses between spaces.
#include <algorithm>
#include <cstring>
#include <functional>

#include "tests/support/ptx/fault.h"
#include "tests/support/ptx/heap.h"
#include "tests/support/ptx/instruction_set.h"

namespace cmrf::ptx {
namespace {

// A generic address is a global one, or an offset into another space that its top byte names.
constexpr int kSpaceShift = 56;

constexpr uint64_t start_of(Space space) {
  return space == Space::kGlobal ? 0 : static_cast<uint64_t>(space) << kSpaceShift;
}

// Finds the bytes that each thread of a warp accesses in one instruction.
class Locator {
 public:
  Locator(Warp& warp, const Instruction& instruction, Operand address, int bytes, Use use)
      : warp_(warp),
        grid_(warp.block().grid),
        instruction_(instruction),
        addresses_(warp[address]),
        bytes_(bytes),
        use_(use),
        access_{{grid_.clock, warp.block().index, 0, instruction.is_atomic,
                 static_cast<uint32_t>(&instruction - grid_.kernel.code.data())},
                &grid_.kernel,
                warp.block().last_barrier,
                grid_.last_barrier} {
    // The cache acts as one more block, which takes part in no barrier.
    if (instruction.is_cached) {
      access_.block = grid_.blocks;
      access_.block_barrier = access_.grid_barrier = grid_.start;
    }
  }

  uint8_t* operator()(int thread) {
    const uint64_t address = addresses_[thread] + instruction_.offset;
    if ((address & (bytes_ - 1)) != 0) {
      refuse("misaligned access");
    }
    access_.thread = warp_.first_thread() + thread;
    const Space space = instruction_.space == Space::kGeneric
                            ? static_cast<Space>(address >> kSpaceShift)
                            : instruction_.space;
    const auto offset = static_cast<int32_t>(address);
    switch (space) {
      case Space::kShared:
        return warp_.block().shared.access(offset, bytes_, use_, access_);
      case Space::kLocal:
        return within(warp_.local_memory(thread), offset);
      case Space::kParameters:
        return within(grid_.parameters, offset);
      default:
        return in_heap(address);
    }
  }

 private:
  uint8_t* within(std::span<uint8_t> memory, int64_t offset) const {
    if (offset < 0 || offset + bytes_ > std::ssize(memory)) {
      refuse("out of bounds: in the parameters or local memory");
    }
    return &memory[offset];
  }

  uint8_t* in_heap(uint64_t address) const {
    const auto [region, offset] = heap_.find(address);
    if (region == nullptr) {
      refuse(heap_.is_device_address(address) ? "use of device memory after it was freed"
                                              : "use of an address that is not on the device");
    }
    return region->access(offset, bytes_, use_, access_);
  }

  [[noreturn]] void refuse(const char* problem) const {
    fault(problem, ", at ", instruction_.place(), ", in ", grid_.kernel.name);
  }

  const Heap& heap_ = Heap::instance();
  Warp& warp_;
  Grid& grid_;
  const Instruction& instruction_;
  const Register& addresses_;
  int bytes_;
  Use use_;
  CurrentAccess access_;
};

template <class T>
T read(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void write(uint8_t* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

// ld {results}, [address]
template <class T>
void load(Warp& warp, const Instruction& instruction, ThreadMask threads) {
  const int count = instruction.vector_size;
  Locator locate(warp, instruction, instruction.operands[count], count * sizeof(T), Use::kRead);
  for_each_thread(threads, [&](int thread) {
    const uint8_t* bytes = locate(thread);
    for (int index = 0; index < count; ++index) {
      warp.result(instruction.operands[index])[thread] =
          to_bits(read<T>(bytes + index * sizeof(T)));
    }
  });
}

// st [address], {values}
template <class T>
void store(Warp& warp, const Instruction& instruction, ThreadMask threads) {
  const int count = instruction.vector_size;
  Locator locate(warp, instruction, instruction.operands[0], count * sizeof(T), Use::kWrite);
  for_each_thread(threads, [&](int thread) {
    uint8_t* bytes = locate(thread);
    for (int index = 0; index < count; ++index) {
      write(bytes + index * sizeof(T), from_bits<T>(warp[instruction.operands[1 + index]][thread]));
    }
  });
}

// At a barrier of the whole grid, one thread of each block adds to a counter in the workspace.
void note_grid_barrier(Grid& grid, uint64_t address) {
  if (grid.workspace != 0 &&
      Heap::instance().find(address).region == Heap::instance().find(grid.workspace).region &&
      ++grid.arrivals % grid.blocks == 0) {
    grid.last_barrier = ++grid.clock;
  }
}

// atom old value, [address], operand
template <class T, class Combine>
void update(Warp& warp, const Instruction& instruction, ThreadMask threads) {
  Locator locate(warp, instruction, instruction.operands[1], sizeof(T), Use::kUpdate);
  for_each_thread(threads, [&](int thread) {
    uint8_t* bytes = locate(thread);
    note_grid_barrier(warp.block().grid, warp[instruction.operands[1]][thread]);
    const T old = read<T>(bytes);
    write<T>(bytes, Combine{}(old, from_bits<T>(warp[instruction.operands[2]][thread])));
    warp.result(instruction.operands[0])[thread] = to_bits(old);
  });
}

const std::pair<std::string, Space> kSpaces[] = {{"", Space::kGeneric},
                                                 {".global", Space::kGlobal},
                                                 {".shared", Space::kShared},
                                                 {".local", Space::kLocal},
                                                 {".param", Space::kParameters}};

template <class T>
void add_loads_and_stores(InstructionSet& set, const std::string& type) {
  for (const auto& [space_name, space] : kSpaces) {
    for (const uint8_t count : {1, 2, 4}) {
      const std::string shape = (count > 1 ? ".v" + std::to_string(count) : "") + type;
      Instruction access{
          .num_operands = static_cast<uint8_t>(count + 1), .space = space, .vector_size = count};
      const auto define = [&](const char* name, Execute execute, const std::string& modifiers) {
        access.execute = execute;
        set[concat(name, modifiers, shape)] = access;
      };
      define("st", store<T>, space_name);
      define("ld", load<T>, space_name);
      access.is_cached = true;
      define("ld", load<T>, space_name + ".nc");
      access.is_cached = false;

      access.is_atomic = true;
      for (const char* order : {".volatile", ".relaxed.gpu", ".release.gpu"}) {
        define("st", store<T>, order + space_name);
      }
      access.flow = Flow::kYield;  // Such a load is how a thread waits for another.
      for (const char* order : {".volatile", ".relaxed.gpu", ".acquire.gpu"}) {
        define("ld", load<T>, order + space_name);
      }
    }
  }
}

template <class T, class Combine>
void add_update(InstructionSet& set, const char* name, const std::string& type) {
  for (const auto& [space_name, space] : kSpaces) {
    for (const char* order : {"", ".release.gpu"}) {
      set[concat("atom", space_name, name, order, type)] = {
          .execute = update<T, Combine>, .num_operands = 3, .space = space, .is_atomic = true};
    }
  }
}

template <bool kToGeneric>
void convert_address(Warp& warp, const Instruction& instruction, ThreadMask threads) {
  const uint64_t start = start_of(instruction.space);
  for_each_thread(threads, [&](int thread) {
    warp.result(instruction.operands[0])[thread] =
        warp[instruction.operands[1]][thread] + (kToGeneric ? start : -start);
  });
}

}  // namespace

void add_memory_access(InstructionSet& set) {
  for_types<int8_t, int16_t, int32_t, int64_t>([&]<class Signed>() {
    using Unsigned = std::make_unsigned_t<Signed>;
    add_loads_and_stores<Signed>(set, suffix<Signed>());
    add_loads_and_stores<Unsigned>(set, suffix<Unsigned>());
    add_loads_and_stores<Unsigned>(set, bits_suffix<Unsigned>());
  });
  add_loads_and_stores<uint32_t>(set, ".f32");
  add_loads_and_stores<uint64_t>(set, ".f64");

  for_types<uint32_t, uint64_t>([&]<class T>() {
    add_update<T, std::plus<T>>(set, ".add", suffix<T>());
    add_update<T, std::bit_or<T>>(set, ".or", bits_suffix<T>());
    add_update<T, std::bit_and<T>>(set, ".and", bits_suffix<T>());
  });

  for (const auto& [name, space] : kSpaces) {
    set["cvta" + name + ".u64"] = {
        .execute = convert_address<true>, .num_operands = 2, .space = space};
    set["cvta.to" + name + ".u64"] = {
        .execute = convert_address<false>, .num_operands = 2, .space = space};
  }
}

}  // namespace cmrf::ptx
