/* Stands in for Python's header. A file that compiles with it uses nothing of Python's API. */
#pragma once

/* The real one sets these, which choose among the C library's declarations. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif

/* The real one brings these, and some add overloads that change what a call means. */
#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

/* An #if would take each of them for 0. */
#pragma GCC poison PY_VERSION PY_VERSION_HEX PY_MAJOR_VERSION PY_MINOR_VERSION PY_MICRO_VERSION
#pragma GCC poison Py_PYTHON_H
