add_executable(throughput throughput.cpp)
target_include_directories(throughput PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(throughput PRIVATE cmrf::cmrf)

add_executable(rows rows.cpp)
target_link_libraries(rows PRIVATE cmrf_core)

find_path(BOOST_GRAPH_INCLUDE boost/graph/random_spanning_tree.hpp)
if(BOOST_GRAPH_INCLUDE)
  add_executable(trees_boost EXCLUDE_FROM_ALL trees_boost.cpp)
  target_include_directories(trees_boost PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(trees_boost SYSTEM PRIVATE ${BOOST_GRAPH_INCLUDE})
  target_link_libraries(trees_boost PRIVATE cmrf::cmrf)
endif()
