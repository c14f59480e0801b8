cmake_minimum_required(VERSION 3.22)
project(train_and_score LANGUAGES CXX)

find_package(deephinge 0.1 REQUIRED)
add_executable(train_and_score train_and_score.cpp)
target_link_libraries(train_and_score PRIVATE deephinge::deephinge)
