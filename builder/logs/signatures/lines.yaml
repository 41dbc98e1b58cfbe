# Patterns that belong to no one cause. docs/reference/causes.md describes the format.
version: 1

# A line is tried against these files in order, so a specific cause precedes a general one.
files: [machine, windows, hosts, toolchain, libraries, system, sources, stages, runtime]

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
  - '\d{1,3}>'
  - '[|>│×╰─▶├]+'

# Source code that a tool echoes, and errors that stop nothing.
noise:
  - '^raise\b|^except\b|^(print|echo|message|warnings\.warn)\b[ (]'
  - '^(-+> |❱ +)\d+ |^\d+( +│|\s{3,}\S| (raise|except|assert|if|return) )'
  - '^\d+ \||^\++ |^# ?(error|warning|pragma|define)\b'
  - '^(Step \d+/\d+ : |\[[\w -]*\d+/\d+\] )RUN '
  - 'fatal: (not a git repository|no names found|no tag exactly)'
  - "pip's dependency resolver does not|ld\\.so: object .* ignored"
  - '^ERROR: \S+ \S+ has requirement '
  - '\bError \d+ \(ignored\)|error waiting for container'
  - '\b(conftest|CheckSymbolExists|CheckIncludeFile|CheckFunctionExists)\.c(pp|xx)?:\d'
  - '[/\\]tmp\w+[/\\](test|flagcheck)\.(c|cpp|o)[:(]|^test\.c:\(\.text'
  - 'error checking the latest version of pip|Could not fetch URL \S+/pip/: '

# A line after which the tool carries on.
warning:
  - '(?-i:\s-- (Could NOT|Looking for|Performing Test) )'
  - '^(-- |W: |Err:\d|Ign:\d|\[W\d* |\[?(warn|warning|notice|note|info)\b)'
  - '^(\S+ +){0,4}\S*(\b(warning|note|remark)( ?#[\w-]+| C\d+)? *:|[a-z]Warning:|\[WARNING\])'
  - '^[^:]*(:[^:]*)?(\(\d+(,\d+)?\) ?|:\d+(:\d+)?): ?(warning|note|remark|message|Warnung|Anmerkung|attention|avertissement|aviso|предупреждение|警告|附注)( ?#[\w-]+| C\d+)? ?[:：]'

# An error that a compiler or a linker places in a file.
located:
  - '\.\w+:\d+(:\d+)?: ?(fatal error|error|schwerwiegender Fehler|Fehler|erreur( fatale)?|error fatal|erro( fatal)?|errore( fatale)?|(фатальная )?ошибка|致命错误|错误|(致命的)?エラー) ?[:：]'
  - '\(\d+(,\d+)?\) ?: (fatal |catastrophic |internal )?error\b|\(\d+(,\d+)?\) ?: (schwerwiegender Fehler|Fehler|erreur|errore|erro|ошибка|错误) C\d{4}'
  - ' : (fatal )?error LNK(1104|1181|2001|2005|2019)'
  - ': undefined reference to |: multiple definition of |: internal compiler error'
  - '\b(ptxas|nvlink|nvcc) (fatal|error)( |  |   ): |, line \d+; (fatal|error)   : '

# Any other error.
error:
  - '(?-i:\b[A-Za-z]*(Error|Exception)(: |:$))'
  - '(?-i:^(AssertionError|KeyboardInterrupt|MemoryError|NotImplementedError)$)'
  - '(^|[\s\]])(error|fatal) ?: |\berror (C|LNK|MSB)\d+:'
  - '(?-i:^E: (Unable|Package|The|Failed|Sub-process|Could|Version|Unmet)|^ERROR \[|\bCMake Error\b|\[(ERROR|FATAL)\])'
  - 'Error response from daemon|terminate called |Segmentation fault|Illegal instruction|\(core dumped\)'
  - ': (command not found|Permission denied)$|^\S*sh: (line )?\d+: .*: not found'
  - '\*\*\* (No rule to make target|No targets|missing separator)'
  - '\bld(\.\w+)?: (cannot|final link)|file not recognized'

# A line that only says that something before or after it failed.
summary:
  - '(?-i:^FAILED: )|ChildFailedError|collect2: error|linker command failed'
  - 'error: subprocess-exited-with-error|did not run successfully|Command errored out|ERROR: Exception:'
  - 'Failed cleaning build dir|Failed to (download and )?build\b|Failed to prepare distributions|^=> ERROR '
  - 'CMake Error at \S+\.o(bj)?(\.\w+)?\.cmake|The build backend returned an error'
  - '\{standard input\}:(\d+:)? Error|Traceback \(most recent call last\)'
  - 'Failed building (wheel|editable)|error: ''?Call to .* failed'

# The same, from a tool that gives up: the error above it is the one that counts.
stopped:
  - 'ninja: build stopped|make(\[\d+\])?: \*\*\* .*(Error|Fehler|Erreur|错误) \d|recipe for target .* failed'
  - 'CalledProcessError|Error (compiling objects for|building) extension|\[end of output\]'
  - 'error: command .* failed|^Failed to run |Command .* (failed with|returned non-zero exit)|error MSB(3721|6006|8066)'
  - 'error: (metadata-generation-failed|legacy-install-failure|failed-wheel-build)'
  - 'Could not build wheels|ERROR Backend subprocess|Configuring incomplete|CondaEnvException: Pip failed'
  - 'returned a non-zero code|did not complete successfully|executor failed running'
  - 'Process completed with exit code [1-9]|ERROR: Job failed'

# Where the output of a failed step starts: first an installer's step, then a build tool's within it.
failed_steps:
  - '\[\d+ lines of output\]|Complete output \(\d+ lines\)'
  - '(?-i:^FAILED: )'

# A step succeeded, so earlier errors were not fatal.
success:
  - 'Successfully (installed|tagged) |Successfully built [0-9a-f]{12}\b'
  - '-- Configuring done|Finished processing dependencies for |Installed \d+ packages? in '
  - '^torchbuild: (wrote |setup\.py asks for a GPU)'

# A tool's report of success. It counts if no work follows it.
finished:
  - '^Successfully (installed|built|tagged) |^Finished processing dependencies for '
  - '^(Installed|Audited|Checked) \d+ packages? in |^torchbuild: (verified |rehearsed$)'
  - '^(=> )*(naming to|writing image) \S+|^Build succeeded\.'

# How a build without any error ends, when its tool says nothing of success.
last_steps:
  - '^removing build\S+wheel$|^Created wheel for |^Stored in directory: |^Requirement already satisfied'
  - '^copying \S+\.(so|pyd) ->|^\[100%\] Built target |^ninja: no work to do|^Loading extension module '
  - '^-- (Installing|Up-to-date): |^-- Build files have been written to|^torchbuild: wrote '

# A sign that work is still in progress.
work:
  - '^(Collecting|Processing|Obtaining|Building|Compiling|Downloading|Preparing|Getting requirements) '
  - '^Installing (build|backend) dependencies|^running (build|egg_info|bdist|install|develop)'
  - '^\[ *\d+(/\d+|%)\] |^Step \d+/\d+ : |^torchbuild: '

# The end of one compiler's output.
boundary:
  - '^\[ *\d+(/\d+|%)\]|^FAILED: |^ninja: |^g?make(\[\d+\])?: |^Traceback |^error: command'
  - 'errors? detected in the compilation|^compilation terminated|^collect2: '

# A package says that it leaves its GPU code out. This is quoted only when torchbuild finds none.
without_cuda:
  - '\b(building|compiling|installing)\b.{0,60}\bwithout (cuda|gpu|nvcc)|(?-i:\bBuilding WITHOUT )'
  - '\bcpu[ -]only\b|\bonly (for )?(the )?cpu\b|\b(falling back|accelerator) to cpu\b'
  - '(\bnot|n''t|\bcannot|\bunable to|\bfailed to) (detect|find)\b.{0,30}\b(cuda|gpu|nvcc)'
  - '\bno (cuda|gpu|nvcc)\b.{0,30}\b(found|detected|available)'
  - '(cuda|\bgpu|\bnvcc).{0,40}\b(not (found|detected|available|set)|unavailable|disabled)\b'
  - '\b(skipping|disabling|not building|not compiling)\b.{0,40}\b(cuda|gpu)'

# Lines that look like those, and that working builds print too.
not_without_cuda:
  - 'No CUDA runtime is found, using CUDA_HOME|Automatic GPU detection failed|TORCH_CUDA_ARCH_LIST is not set'
  - '^(torchbuild:|copying|creating|adding|byte-compiling) | -[co] '

# A log whose tool wraps long lines.
wrapped: '\[stderr\]|\[stdout\]|--- stderr:|compiler identification source file'

# Which system and tools the log comes from. These are tried on many lines at once.
clues:
  torchbuild: '(^|\n)torchbuild: |torchbuild: error: \[|/opt/torchbuild/'
  windows: '\b[A-Z]:(\\+|/)[a-z]\w*[ \\/]|\b(cl|nvcc|link|python)\.exe|WinError|win[_-]amd64|error (C|LNK|MSB)\d{4}|Visual (C\+\+|Studio)|Filename too long|DLL load failed|DISTUTILS_USE_SDK'
  powershell: '(?-i:\bPS [A-Z]:\\)|FullyQualifiedErrorId'
  dockerfile: '(^|\n) *(#\d+ \d+\.\d+ |Step \d+/\d+ : |Dockerfile:\d)'
  uv: '\buv (pip|sync|add|build)\b|[/\\]uv[/\\]|The build backend returned an error|Resolved \d+ packages? in '
  apt: 'ubuntu|debian|apt-get|dist-packages|/(x86_64|aarch64)-linux-gnu[/-]'
  dnf: 'redhat-linux|Red Hat|\b(dnf|yum) install|/opt/rh/|/usr/lib64/python'
  arm: 'aarch64-linux-gnu|\.linux-aarch64|R_AARCH64_|sbsa-linux|Autodetected CUDA architecture\(s\): +(7\.2|8\.7|11\.0|12\.1)'
  pytorch: 'object (caffe2|c10(/cuda)?)/CMakeFiles/'

# The messages with which tools report that NAME is missing.
missing:
  headers:
    - '[\s：/''"]NAME''?(: No such file or| file not found|: Datei oder Verzeichnis|[:：] ?没有那个文件)'
    - 'include file ''(?:\S*/)?NAME'' not found'
    - 'cannot open (source|include) file:? ["''](?:\S*/)?NAME["'']'
    - '(error C1083: [^:]*:|erreur fatale ?:|schwerwiegender Fehler:|фатальная ошибка:|致命的エラー:|致命错误：)\W*NAME[^a-z0-9_./]'
  symbols:
    - 'identifier "NAME" is undefined'
    - '''(?:\w+::)*NAME'' (was not declared|has not been declared|undeclared|does not name a|is not a member)'
    - '''NAME''( in namespace ''\S+'' does not name|: (undeclared )?identifier|: is not a member)'
    - '(undeclared identifier|unknown type name|no (member|type) named|no arguments to) ''NAME'''
    - 'has no member (class )?"NAME"|''NAME'' is not a type'
    - 'error C(2039|2065|3861): \W*NAME[^a-z0-9_]|错误： ?''NAME''(在此作用域中尚未声明|不是|未声明)'
  linked:
    - 'undefined reference to [`'']NAME'
    - '(undefined symbol:?|unresolved external symbol|symbol not found:) "?NAME'
  libraries:
    - '(cannot find|unable to find library|library not found for|找不到|ne peut pas trouver) -lNAME\b'
    - 'libNAME\.(so|a)[.\d]*(: cannot open shared|: No such file|'', needed by| not found in)'
    - '(cannot open input file|error LNK1(104|181): .*)\W(lib)?NAME\.lib\b'
