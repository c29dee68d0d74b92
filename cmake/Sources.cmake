# Sets `result` to the sources in the folders below the current one. A unity build compiles each
# folder as one file, so names in anonymous namespaces must be unique within a folder.
function(poolbench_folder_sources result)
  file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
