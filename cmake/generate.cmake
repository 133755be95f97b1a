# Sources that the build makes. clang-tidy skips their folder, which is a system include path.

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/embedded)
include_directories(SYSTEM ${generated})

# Gives `target` the header embedded/NAME.h, which defines `static const char NAME[]`: the bytes of
# `path`, and a NUL after them.
function(takt_embed target name path)
  set(header ${generated}/embedded/${name}.h)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  add_custom_command(OUTPUT ${header} DEPENDS ${path} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${path} -DOUTPUT=${header} -P ${script})
  target_sources(${target} PRIVATE ${header})
endfunction()

# Embeds each text asset under `folder`, named after its file: page.html is page_html.
function(takt_embed_folder target folder)
  file(GLOB_RECURSE assets CONFIGURE_DEPENDS
    ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.yaml)
  foreach(path ${assets})
    cmake_path(GET path FILENAME file)
    string(MAKE_C_IDENTIFIER ${file} name)
    takt_embed(${target} ${name} ${path})
  endforeach()
endfunction()

# Adds NAME.pb-c.c and NAME.pb-c.h to `target` for each NAME.proto in `folder`.
function(takt_compile_schemas target folder)
  find_program(PROTOC_C protoc-c REQUIRED)
  file(GLOB schemas CONFIGURE_DEPENDS ${folder}/*.proto)
  foreach(schema ${schemas})
    cmake_path(GET schema STEM name)
    set(outputs ${generated}/${name}.pb-c.c ${generated}/${name}.pb-c.h)
    add_custom_command(OUTPUT ${outputs} DEPENDS ${schemas} VERBATIM
      COMMAND ${PROTOC_C} -I ${PROJECT_SOURCE_DIR}/${folder} --c_out ${generated} ${schema})
    target_sources(${target} PRIVATE ${outputs})
  endforeach()
endfunction()

# Makes python/ in the build folder: the scripts of `folder`, beside the module for `schema`.
function(takt_gather_python folder schema)
  find_program(PROTOC protoc REQUIRED)
  cmake_path(GET schema STEM name)
  cmake_path(GET schema PARENT_PATH schemas)
  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/*.py)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python)
  add_custom_command(OUTPUT python/${name}_pb2.py DEPENDS ${schema} ${scripts} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${schema} ${scripts} python
    COMMAND ${PROTOC} -I ${schemas} --python_out python ${schema})
  add_custom_target(python ALL DEPENDS python/${name}_pb2.py)
endfunction()
