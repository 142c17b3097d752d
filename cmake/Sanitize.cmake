option(FLEETPLAN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FLEETPLAN_FUZZ "The same, and build the fuzz targets too; needs Clang" OFF)
option(FLEETPLAN_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)

if(FLEETPLAN_SANITIZE_THREADS)
  set(SANITIZERS thread)
  # Its tests are few and short, so the build is most of the cost.
  add_compile_options(-O0)
elseif(FLEETPLAN_SANITIZE OR FLEETPLAN_FUZZ)
  set(SANITIZERS address,undefined)
endif()
if(SANITIZERS)
  # A report needs only lines, and no other debug information.
  string(REPLACE "-g " "-g1 " CMAKE_C_FLAGS_RELWITHDEBINFO "${CMAKE_C_FLAGS_RELWITHDEBINFO}")
  add_compile_options(-fsanitize=${SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer
                      $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  # C programs link the library, and have no runtime for these checks of C++.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-sanitize=vptr,function>)
  add_link_options(-fsanitize=${SANITIZERS})
  add_compile_definitions(FLEETPLAN_SANITIZED)
endif()
if(FLEETPLAN_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

function(sanitize_cheaply target)
  if(NOT SANITIZERS)
    return()
  endif()
  # The plain build has no precompiled header, and so still finds an #include that is missing.
  target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:<glib.h$<ANGLE-R>>")
  set_source_files_properties(src/shm/channel.c src/capacity/repair/trade_costs_avx2.c
                              PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

  # A fuzzer follows comparisons to guess a format's words and numbers. In searches and simulations
  # that only slows the tests, so there it is guided by branches alone.
  if(FLEETPLAN_FUZZ)
    get_target_property(analyses ${target} SOURCES)
    list(FILTER analyses INCLUDE REGEX "/src/(capacity|cxl|fleet|goodput|schedule|solve|stats)/")
    set_property(SOURCE ${analyses} APPEND PROPERTY COMPILE_OPTIONS
                 -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)
  endif()
endfunction()
