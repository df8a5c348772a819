// What Python needs besides the operators: Ctrl-C, the error classes and the builder.
#include <cmrf/build_info.h>
#include <cmrf/builder.h>
#include <pthread.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "csrc/base/interrupt.h"

namespace py = pybind11;
using cmrf::ConstraintBuilder;

namespace {

unsigned long main_thread = 0;
py::handle unsatisfiable_error;
py::handle budget_error;

[[noreturn]] void raise(py::handle type, const std::exception& error) {
  const py::gil_scoped_acquire lock;
  PyErr_SetString(type.ptr(), error.what());
  throw py::error_already_set();
}

void translate_error() {
  try {
    throw;
  } catch (const cmrf::UnsatisfiableError& error) {
    raise(unsatisfiable_error, error);
  } catch (const cmrf::BudgetError& error) {
    raise(budget_error, error);
  } catch (const std::invalid_argument& error) {
    raise(PyExc_ValueError, error);
  }
}

// Lets a method take its literals as any iterable of integers, such as a tensor.
cmrf::Literals as_literals(const py::iterable& literals) {
  return py::list(literals).cast<cmrf::Literals>();
}

auto listing(ConstraintBuilder& (ConstraintBuilder::*method)(const cmrf::Literals&)) {
  return [method](ConstraintBuilder& builder, const py::iterable& literals) {
    return &(builder.*method)(as_literals(literals));
  };
}

auto counting(ConstraintBuilder& (ConstraintBuilder::*method)(int64_t, const cmrf::Literals&)) {
  return [method](ConstraintBuilder& builder, int64_t k, const py::iterable& literals) {
    return &(builder.*method)(k, as_literals(literals));
  };
}

// Only the main thread handles signals, so no other waits for the interpreter lock.
void check_signals() {
  if (PyThread_get_thread_ident() == main_thread) {
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  // In a forked child, the thread that forked is the main one.
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
  cmrf::set_interrupt_check(check_signals);
  cmrf::set_error_translator(translate_error);
  py::module_::import("atexit").attr("register")(py::cpp_function([] {
    cmrf::set_interrupt_check(nullptr);
    cmrf::set_error_translator(nullptr);
  }));

  unsatisfiable_error = py::register_exception<cmrf::UnsatisfiableError>(
      module, "UnsatisfiableError", PyExc_RuntimeError);
  budget_error =
      py::register_exception<cmrf::BudgetError>(module, "BudgetError", PyExc_RuntimeError);
  module.def("has_cuda_kernels", cmrf::has_cuda_kernels);
  module.def("can_use_cuda", cmrf::can_use_cuda);
  module.def("cpu_instruction_set", cmrf::cpu_instruction_set);

  const auto self = py::return_value_policy::reference;
  const py::arg literals("literals");
  py::class_<ConstraintBuilder>(module, "Builder")
      .def(py::init<int64_t>(), py::arg("num_vars"))
      .def("clause", listing(&ConstraintBuilder::clause), literals, self)
      .def("exactly_one", listing(&ConstraintBuilder::exactly_one), literals, self)
      .def("exactly", counting(&ConstraintBuilder::exactly), py::arg("k"), literals, self)
      .def("at_most", counting(&ConstraintBuilder::at_most), py::arg("k"), literals, self)
      .def("at_least", counting(&ConstraintBuilder::at_least), py::arg("k"), literals, self)
      .def("implies", &ConstraintBuilder::implies, py::arg("premise"), py::arg("conclusion"), self)
      .def("equivalent", &ConstraintBuilder::equivalent, py::arg("a"), py::arg("b"), self)
      .def(
          "parity",
          [](ConstraintBuilder& builder, const py::iterable& items, bool odd) {
            return &builder.parity(as_literals(items), odd);
          },
          literals, py::arg("odd") = true, self)
      .def_property_readonly("num_vars", &ConstraintBuilder::num_vars)
      .def_property_readonly("num_hidden", &ConstraintBuilder::num_hidden)
      .def("clauses", &ConstraintBuilder::clauses);
}
