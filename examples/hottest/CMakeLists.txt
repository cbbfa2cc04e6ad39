cmake_minimum_required(VERSION 3.25)
project(hottest LANGUAGES CXX)

find_package(proflens 0.1 REQUIRED)

add_executable(hottest hottest.cpp)
target_link_libraries(hottest PRIVATE proflens::analysis)
