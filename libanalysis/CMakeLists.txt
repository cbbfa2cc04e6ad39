find_package(nlohmann_json CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(proflens_analysis STATIC ${sources})
add_library(proflens::analysis ALIAS proflens_analysis)

target_compile_features(proflens_analysis PUBLIC cxx_std_20)
target_compile_definitions(proflens_analysis PRIVATE PROFLENS_VERSION="${PROJECT_VERSION}")
target_include_directories(proflens_analysis PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(proflens_analysis SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# LLVM's components are static archives: the shared libLLVM takes 22 ms to load.
target_link_libraries(proflens_analysis
  PUBLIC fmt::fmt
  PRIVATE  LLVMObject LLVMDemangle absl::flat_hash_map absl::flat_hash_set
          ${PROFLENS_LIBARCHIVE} PkgConfig::PROFLENS_LIBRARIES Threads::Threads
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:Eigen3::Eigen>
          $<BUILD_INTERFACE:Boost::headers>)

include(writers/assets.cmake)
