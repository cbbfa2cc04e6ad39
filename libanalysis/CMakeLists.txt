find_package(nlohmann_json CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(proflens_analysis STATIC ${sources})
add_library(proflens::analysis ALIAS proflens_analysis)
set_target_properties(proflens_analysis PROPERTIES EXPORT_NAME analysis)

target_compile_features(proflens_analysis PUBLIC cxx_std_20)
target_compile_definitions(proflens_analysis PRIVATE PROFLENS_VERSION="${PROJECT_VERSION}")
target_include_directories(proflens_analysis SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# LLVM's components are static archives: the shared libLLVM takes 22 ms to load.
target_link_libraries(proflens_analysis
  PUBLIC fmt::fmt
  PRIVATE LLVMObject LLVMDemangle absl::flat_hash_map absl::flat_hash_set
          proflens::libarchive PkgConfig::PROFLENS_LIBRARIES Threads::Threads
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:Eigen3::Eigen>
          $<BUILD_INTERFACE:Boost::headers>)

include(writers/assets.cmake)

# What other projects may include as <proflens/...>, besides the headers that these include.
set(public_headers
  analysis/call_graph.h analysis/call_tree.h analysis/cycles.h analysis/diff/diff.h analysis/expand_arcs.h
  analysis/function_costs.h analysis/function_search.h analysis/line_costs.h analysis/load_sum.h analysis/merge.h
  analysis/selection.h analysis/source_lookup.h analysis/timeline.h
  model/invariants.h model/profile_builder.h
  readers/load_profile.h
  support/error.h support/escape.h support/version.h
  writers/annotate_report.h writers/diff_picture.h writers/diff_report.h writers/export_formats.h
  writers/findings_writer.h writers/reports.h)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
set(copy_script ${PROJECT_SOURCE_DIR}/cmake/copy-public-headers.cmake)
add_custom_command(OUTPUT public-headers.stamp
  COMMAND ${CMAKE_COMMAND} -DFROM=${CMAKE_CURRENT_SOURCE_DIR} -DTO=${PROJECT_BINARY_DIR}/include/proflens
          "-DHEADERS=${public_headers}" -P ${copy_script}
  COMMAND ${CMAKE_COMMAND} -E touch public-headers.stamp
  DEPENDS ${copy_script} ${headers} COMMENT "Copying the public headers" VERBATIM)
add_custom_target(proflens_public_headers DEPENDS public-headers.stamp)
add_dependencies(proflens_analysis proflens_public_headers)
target_include_directories(proflens_analysis INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
