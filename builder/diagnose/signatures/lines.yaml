# How tools word things, whatever the cause. docs/reference/causes.md describes the format.
version: 1

# A line is tried against these files in order, so a specific cause precedes a general one.
files: [machine, toolchain, libraries, sources, stages, runtime]

# What CI systems, engines and launchers put before a line.
prefixes:
  - '[^\t]+\t[^\t]+\t\d{4}-\S+Z'
  - '\[[\w /.:+-]*\d:\d\d[\w /.:+-]*\]'
  - '\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,]*(Z|[+-]\d\d:?\d\d)?\]?( \d\d[OE]\+?)?'
  - '\[?\d\d:\d\d:\d\d[\d.,]*\]?'
  - '[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d'
  - '#\d+( \d+\.\d+)?\s'
  - '\d+\.\d{1,3}\s'
  - '\[(rank|default)\d+\]:'
  - '##\[\w+\]'
  - '[\w-]+[_-]\d+ +\|'
  - '[|>│×╰─▶├]+'

# Source code that a tool echoes, and errors that stop nothing.
noise:
  - '^raise\b|^except\b|^(print|echo|message|warnings\.warn)\b[ (]'
  - '^\d+ \||^\++ |^# ?(error|warning|pragma|define)\b'
  - '^(Step \d+/\d+ : |\[[\w -]*\d+/\d+\] )RUN '
  - 'fatal: (not a git repository|no names found|no tag exactly)'
  - "pip's dependency resolver does not|ld\\.so: object .* ignored"
  - '^ERROR: \S+ \S+ has requirement '
  - '\bError \d+ \(ignored\)|error waiting for container'
  - '\b(conftest|CheckSymbolExists|CheckIncludeFile|CheckFunctionExists)\.c(pp|xx)?:\d'

# A line after which the tool carries on.
warning:
  - '(?-i:\s-- (Could NOT|Looking for|Performing Test) )'
  - '^(-- |W: |Err:\d|Ign:\d|\[W\d* |\[?(warn|warning|notice|note|info)\b)'
  - '^(\S+ +){0,4}\S*(\b(warning|note|remark)( ?#[\w-]+| C\d+)? *:|[a-z]Warning:|\[WARNING\])'

# An error that a compiler or a linker places in a file.
located:
  - '\.\w+:\d+(:\d+)?: ?(fatal error|error|schwerwiegender Fehler|Fehler|erreur|致命错误|错误) ?[:：]'
  - '\(\d+(,\d+)?\) ?: (fatal |catastrophic |internal )?error\b'
  - ': undefined reference to |: multiple definition of |: internal compiler error'
  - '\b(ptxas|nvlink|nvcc) (fatal|error)( |  |   ): |, line \d+; (fatal|error)   : '

# Any other error.
error:
  - '(?-i:\b[A-Za-z]*(Error|Exception)(: |:$))'
  - '(?-i:^(AssertionError|KeyboardInterrupt|MemoryError|NotImplementedError)$)'
  - '(^|[\s\]])(error|fatal) ?: |\berror (C|LNK|MSB)\d+:'
  - '(?-i:^E: (Unable|Package|The|Failed|Sub-process|Could|Version|Unmet)|^ERROR \[|\bCMake Error\b|\[(ERROR|FATAL)\])'
  - 'Error response from daemon|terminate called |Segmentation fault|Illegal instruction'
  - ': (command not found|Permission denied)$|^\S*sh: (line )?\d+: .*: not found'
  - '\*\*\* (No rule to make target|No targets|missing separator)'
  - '\bld(\.\w+)?: (cannot|final link)|file not recognized'

# A line that only says that something before or after it failed.
summary:
  - '(?-i:^FAILED: )|ninja: build stopped|make(\[\d+\])?: \*\*\* .*Error \d|recipe for target .* failed'
  - 'CalledProcessError|ChildFailedError|Error (compiling objects for|building) extension'
  - 'error: command .* failed|collect2: error|linker command failed|^Failed to run '
  - 'error: (subprocess-exited-with-error|metadata-generation-failed|legacy-install-failure)'
  - 'error: failed-wheel-build|did not run successfully|Command errored out|Command .* failed with'
  - 'Failed (building|cleaning) (wheel|editable|build dir)|Could not build wheels|ERROR: Exception:'
  - 'Failed to (download and )?build\b|Failed to prepare distributions|ERROR Backend subprocess'
  - 'returned a non-zero code|did not complete successfully|executor failed running'
  - 'Process completed with exit code [1-9]|ERROR: Job failed|^=> ERROR '
  - 'Configuring incomplete|CMake Error at \S+\.o(bj)?(\.\w+)?\.cmake'
  - '\{standard input\}:(\d+:)? Error|Traceback \(most recent call last\)'

# What failed before such a line did not stop the work.
success:
  - 'Successfully (installed|tagged) |Successfully built [0-9a-f]{12}\b'
  - '-- Configuring done|Finished processing dependencies for |Installed \d+ packages? in '

# The end of one compiler's output.
boundary:
  - '^\[ *\d+(/\d+|%)\]|^FAILED: |^ninja: |^g?make(\[\d+\])?: |^Traceback |^error: command'
  - 'errors? detected in the compilation|^compilation terminated|^collect2: '

# The ways to say that NAME is missing.
missing:
  headers:
    - '[\s：/''"]NAME''?(: No such file or| file not found|: Datei oder Verzeichnis|[:：] ?没有那个文件)'
    - 'cannot open (source|include) file:? ["''](?:\S*/)?NAME["'']'
  symbols:
    - 'identifier "NAME" is undefined'
    - '''(?:\w+::)*NAME'' (was not declared|has not been declared|undeclared|does not name a|is not a member)'
    - '''NAME''( in namespace ''\S+'' does not name|: (undeclared )?identifier|: is not a member)'
    - '(undeclared identifier|unknown type name|no member named|no arguments to) ''NAME'''
    - 'has no member (class )?"NAME"'
  linked:
    - 'undefined reference to [`'']NAME'
    - '(undefined symbol:?|unresolved external symbol|symbol not found:) "?NAME'
  libraries:
    - '(cannot find|unable to find library|library not found for) -lNAME\b'
    - 'libNAME\.(so|a)[.\d]*(: cannot open shared|: No such file|'', needed by| not found in)'
    - 'cannot open input file ''NAME\.lib'
