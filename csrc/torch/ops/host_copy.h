#pragma once

#include "csrc/torch/ops/aten.h"

namespace cmrf::ops {

// A contiguous tensor on the host with the values of one that seldom changes, such as a module's
// buffer. Copying from a device makes the host wait, so the copy is remembered until the tensor's
// version counter or its memory changes. A write through `.data` changes neither, and is not seen.
Tensor remembered_host_copy(const Tensor& tensor);

}  // namespace cmrf::ops
