# Bundles the dashboard with the system's Chart.js, for server/http/assets.cc to include.
find_program(ESBUILD esbuild REQUIRED)
# The build that registers every kind of chart. Version 4 has the first name, and 3 the second.
find_file(CHART_JS NAMES chart.umd.js chart.min.js PATHS ${CMAKE_SYSTEM_PREFIX_PATH}
          PATH_SUFFIXES share/javascript/chart.js REQUIRED)

set(out ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* styles/*)
add_custom_command(
  OUTPUT ${out}/dashboard.js ${out}/dashboard.css
  COMMAND ${ESBUILD} dashboard=src/main.ts dashboard=styles/main.css --outdir=${out} --bundle
          --minify --target=es2021 --alias:chart.js/auto=${CHART_JS} --log-level=warning
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${sources} ${CHART_JS})

set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(literals)
foreach(file IN ITEMS ${out}/dashboard.js ${out}/dashboard.css
                      ${CMAKE_CURRENT_SOURCE_DIR}/index.html ${CMAKE_CURRENT_SOURCE_DIR}/icon.svg)
  cmake_path(GET file FILENAME name)
  add_custom_command(
    OUTPUT ${out}/${name}.inc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${out}/${name}.inc -P ${embed}
    DEPENDS ${file} ${embed})
  list(APPEND literals ${out}/${name}.inc)
endforeach()

add_library(maitre_assets INTERFACE ${literals})
target_include_directories(maitre_assets SYSTEM INTERFACE ${out})
