# cmake -P runs this. With -DNVCC=... -DTORCH=... it only checks that pair of versions.
cmake_minimum_required(VERSION 3.24)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/CudaChoices.cmake)

if(DEFINED NVCC)
  cmrf_check_nvcc_version("${NVCC}" "${TORCH}")
  return()
endif()

function(expect_verdict nvcc torch pattern)
  execute_process(COMMAND ${CMAKE_COMMAND} -DNVCC=${nvcc} -DTORCH=${torch} -P ${CMAKE_CURRENT_LIST_FILE}
    ERROR_VARIABLE message)
  if(NOT message MATCHES "${pattern}")
    message(FATAL_ERROR "nvcc ${nvcc} with torch for CUDA ${torch} gave: ${message}")
  endif()
endfunction()

expect_verdict(11.8 12.6 "C\\+\\+20")
expect_verdict(11.8 "" "C\\+\\+20")
expect_verdict(13.0 12.8 "built for CUDA 12.8")
expect_verdict(12.6 13.0 "^$")
expect_verdict(13.2 13.0 "^$")
expect_verdict(13.0 "" "^$")

# Each piece of code is written as the architecture of its PTX, and then its own name.
function(expect_code known_to_nvcc of_torch at_hand expected)
  cmrf_choose_cuda_code("${known_to_nvcc}" "${of_torch}" "${at_hand}" flags)
  list(TRANSFORM flags REPLACE "-gencode=arch=compute_([0-9]+),code=" "\\1:")
  if(NOT flags STREQUAL expected)
    message(FATAL_ERROR "expected ${expected}, got ${flags}")
  endif()
endfunction()

set(nvcc_12 50 60 61 70 75 80 86 90)
set(nvcc_13 75 80 86 89 90 100 120)
expect_code("${nvcc_13}" "75;80;120" "" "75:compute_75;75:sm_75;75:sm_80;75:sm_120")
expect_code("${nvcc_13}" "75;80;120" "89" "75:compute_75;75:sm_89")
expect_code("${nvcc_12}" "75;80;120" "" "75:compute_75;75:sm_75;75:sm_80")
expect_code("${nvcc_12}" "50;70;90" "" "75:compute_75;50:compute_50;50:sm_50;50:sm_70;75:sm_90")
expect_code("${nvcc_12}" "" "61" "75:compute_75;61:compute_61;61:sm_61")
