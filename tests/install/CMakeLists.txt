# Another project, which knows fleetplan only as it is installed.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES C)
find_package(fleetplan 0.1 REQUIRED)
add_executable(rpc rpc.c)
target_link_libraries(rpc PRIVATE fleetplan::fleetplan)
