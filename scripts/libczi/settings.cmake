# Zeiss's CZI library has no wheel for this Python, and its build would clone four other projects.
# With these settings it uses the system's copies of three, and does without reading from the web.
set(LIBCZI_BUILD_CURL_BASED_STREAM OFF CACHE BOOL "" FORCE)
set(LIBCZI_BUILD_PREFER_EXTERNALPACKAGE_EIGEN3 ON CACHE BOOL "" FORCE)
set(LIBCZI_BUILD_PREFER_EXTERNALPACKAGE_RAPIDJSON ON CACHE BOOL "" FORCE)
set(LIBCZI_BUILD_PREFER_EXTERNALPACKAGE_ZSTD ON CACHE BOOL "" FORCE)
set(zstd_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "" FORCE)
# The tests read a few small files, so a quick build matters more than a quick library.
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG" CACHE STRING "" FORCE)
set(CMAKE_CXX_FLAGS_RELEASE "-DNDEBUG" CACHE STRING "" FORCE)
