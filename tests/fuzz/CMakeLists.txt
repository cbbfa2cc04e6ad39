# The test suite runs the targets too, on their seeds and regression inputs.
add_library(proflens_fuzz_targets STATIC binary_targets.cpp profile_targets.cpp sandbox.cpp targets.cpp)
target_link_libraries(proflens_fuzz_targets PUBLIC proflens_test_folder PRIVATE PkgConfig::PROFLENS_LIBRARIES)
set_source_files_properties(sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "PROFLENS_TESTDATA=\"${PROJECT_SOURCE_DIR}/testdata\"")
target_sources(proflens-tests PRIVATE perf_seeds.cpp seeds.cpp)
target_link_libraries(proflens-tests PRIVATE proflens_fuzz_targets)

if(PROFLENS_FUZZERS)
  add_executable(proflens-fuzz fuzz_main.cpp)
  target_link_libraries(proflens-fuzz PRIVATE proflens_fuzz_targets)
  target_link_options(proflens-fuzz PRIVATE -fsanitize=fuzzer LINKER:--wrap=stat)
else()
  target_compile_options(proflens_fuzz_targets PRIVATE -O0)
endif()
