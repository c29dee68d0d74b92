# conda-forge's compiler brings its own C library, so the system's headers must stay out of a build.
list(APPEND CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
