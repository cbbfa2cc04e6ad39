# Other projects use the library in both ways. An instrumented library does not link into a plain program.
if(PROFLENS_FUZZERS OR CMAKE_CXX_FLAGS MATCHES "sanitize|coverage")
  return()
endif()
set(compilers -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install-test.sh ${PROJECT_BINARY_DIR} ${compilers})
# It is only configured: building it would compile the whole library again.
add_test(NAME embedded COMMAND ${CMAKE_COMMAND} --fresh --log-level=WARNING -G Ninja ${compilers} -DLLVM_DIR=${LLVM_DIR}
         -S ${CMAKE_CURRENT_SOURCE_DIR}/embedding -B embedding -DFETCHCONTENT_SOURCE_DIR_PROFLENS=${PROJECT_SOURCE_DIR})

# Never built: it gives clang-tidy the flags of the example.
add_executable(hottest EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/hottest/hottest.cpp)
target_link_libraries(hottest PRIVATE proflens::analysis)
