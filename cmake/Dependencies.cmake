# The libraries besides LibTorch. Each is used where it is installed, or else built from the source
# in FETCHCONTENT_SOURCE_DIR_<NAME>, or else cloned.

set(debian_packages zlib1g-dev)
if(CMRF_COMMAND)
  list(APPEND debian_packages libcli11-dev nlohmann-json3-dev)
endif()
if(CMRF_TESTS)
  list(APPEND debian_packages libgmock-dev)
endif()
list(JOIN debian_packages " " debian_packages)

# Sets `source` to the folder. FetchContent itself would bury a failure under its own errors.
function(get_source name repository tag)
  string(TOUPPER FETCHCONTENT_SOURCE_DIR_${name} option)
  set(folder ${PROJECT_BINARY_DIR}/_deps/${name}-${tag})
  if(${option})
    set(folder ${${option}})
  elseif(NOT EXISTS ${folder} AND NOT FETCHCONTENT_FULLY_DISCONNECTED)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env GIT_TERMINAL_PROMPT=0
      git clone --quiet --depth 1 --branch ${tag} ${repository} ${folder}.part
      TIMEOUT 120 RESULT_VARIABLE status ERROR_QUIET)
    if(status EQUAL 0)
      file(RENAME ${folder}.part ${folder})
    endif()
    file(REMOVE_RECURSE ${folder}.part)
  endif()
  if(NOT EXISTS ${folder})
    # The spaces keep CMake from breaking the command over two lines.
    message(FATAL_ERROR "cmrf needs ${name}, which is not installed and could not be downloaded. "
      "Give its source folder as ${option}, or on Debian and Ubuntu run:\n"
      "  sudo apt install ${debian_packages}\n")
  endif()
  set(source ${folder} PARENT_SCOPE)
endfunction()

function(require_header_library name version repository tag)
  find_package(${name} ${version} CONFIG QUIET GLOBAL)
  if(NOT TARGET ${name}::${name})
    get_source(${name} ${repository} ${tag})
    add_library(${name}::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${name}::${name} INTERFACE ${source}/include)
  endif()
endfunction()

find_package(ZLIB QUIET GLOBAL)
if(NOT TARGET ZLIB::ZLIB)
  # zlib's own CMake project would add its programs and headers to our installation.
  get_source(zlib https://github.com/madler/zlib v1.3.1)
  enable_language(C)
  file(GLOB zlib_sources ${source}/*.c)
  add_library(cmrf_zlib STATIC ${zlib_sources})
  add_library(ZLIB::ZLIB ALIAS cmrf_zlib)
  target_include_directories(cmrf_zlib SYSTEM PUBLIC ${source})
  target_compile_definitions(cmrf_zlib PRIVATE HAVE_UNISTD_H)
  set_target_properties(cmrf_zlib PROPERTIES C_VISIBILITY_PRESET hidden)
endif()

if(CMRF_COMMAND)
  require_header_library(CLI11 2.1 https://github.com/CLIUtils/CLI11 v2.1.2)
  require_header_library(nlohmann_json 3.11 https://github.com/nlohmann/json v3.11.2)
endif()

if(CMRF_TESTS)
  set(CMRF_GTEST_SOURCE "" CACHE PATH "A GoogleTest source folder, for machines without the package")
  set(source ${CMRF_GTEST_SOURCE})
  if(NOT source)
    find_package(GTest CONFIG QUIET GLOBAL)
  endif()
  if(NOT TARGET GTest::gmock_main)
    if(NOT source)
      get_source(googletest https://github.com/google/googletest v1.15.2)
    endif()
    set(INSTALL_GTEST OFF)
    add_subdirectory(${source} googletest EXCLUDE_FROM_ALL)
  endif()
endif()
