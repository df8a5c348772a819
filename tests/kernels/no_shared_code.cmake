# The linker keeps one copy of an inline function. If that came from an object with wider
# instructions, a CPU without them would crash.
execute_process(COMMAND ${NM} -C --extern-only --defined-only ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]*" functions "${symbols}")
if(functions OR NOT symbols MATCHES "cmrf::kernels::avx512")
  message(FATAL_ERROR "Expected only the tables of the instruction sets, found:\n${symbols}")
endif()
