# A user's project, in each language, against an installed prefix.
cmake_minimum_required(VERSION 3.19)
project(user C CXX Fortran)

find_package(vitrum ${WANTED} REQUIRED)

add_executable(in_c product.c)
add_executable(in_cpp product.cpp)
add_executable(in_fortran solve.f90)
target_link_libraries(in_c vitrum::vitrum)
target_link_libraries(in_cpp vitrum::compat)
target_link_libraries(in_fortran vitrum::vitrum)
