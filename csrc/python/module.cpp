// What Python needs besides the operators: Ctrl-C, the error classes and the builder.
#include <cmrf/build_info.h>
#include <cmrf/builder.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;

namespace {

unsigned long& main_thread() {
  static unsigned long identifier = 0;
  return identifier;
}

// Only the main thread handles signals, so no other waits for the interpreter lock.
void check_signals() {
  if (PyThread_get_thread_ident() == main_thread()) {
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  using cmrf::ConstraintBuilder;
  main_thread() =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  cmrf::set_interrupt_check(check_signals);
  py::module_::import("atexit").attr("register")(
      py::cpp_function([] { cmrf::set_interrupt_check(nullptr); }));

  py::register_exception<cmrf::UnsatisfiableError>(module, "UnsatisfiableError",
                                                   PyExc_RuntimeError);
  py::register_exception<cmrf::BudgetError>(module, "BudgetError", PyExc_RuntimeError);
  module.def("has_cuda_kernels", cmrf::has_cuda_kernels);
  module.def("cpu_instruction_set", cmrf::cpu_instruction_set);

  const auto self = py::return_value_policy::reference;
  const py::arg literals("literals");
  py::class_<ConstraintBuilder>(module, "Builder")
      .def(py::init<int64_t>(), py::arg("num_vars"))
      .def("clause", &ConstraintBuilder::clause, literals, self)
      .def("exactly_one", &ConstraintBuilder::exactly_one, literals, self)
      .def("exactly", &ConstraintBuilder::exactly, py::arg("k"), literals, self)
      .def("at_most", &ConstraintBuilder::at_most, py::arg("k"), literals, self)
      .def("at_least", &ConstraintBuilder::at_least, py::arg("k"), literals, self)
      .def("implies", &ConstraintBuilder::implies, py::arg("premise"), py::arg("conclusion"), self)
      .def("equivalent", &ConstraintBuilder::equivalent, py::arg("a"), py::arg("b"), self)
      .def("parity", &ConstraintBuilder::parity, literals, py::arg("odd") = true, self)
      .def_property_readonly("num_vars", &ConstraintBuilder::num_vars)
      .def_property_readonly("num_hidden", &ConstraintBuilder::num_hidden)
      .def("clauses", &ConstraintBuilder::clauses);
}
