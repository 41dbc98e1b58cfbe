version: 1
tried: {level: rehearsed, version: 0.3.38}
uses_torch: false
always_build: true
minutes: 38  # From a rehearsal: 302 files, none with torch's headers

rules:
  # GGML_NATIVE would tie the wheel to this processor. With SOURCE_DATE_EPOCH set, each instruction
  # set that its default has must be named. Its own use of ccache would go round the shims. OpenSSL
  # would be Python's copy, for tools that the wheel lacks. Its warnings need a probe of nvcc.
  - why: It builds for the CPU alone, unless cmake is told otherwise.
    source: CMakeLists.txt, and those of vendor/llama.cpp, ggml and ggml-cuda, of 0.3.38
    when: {release: ">=0.2.80", uses_cuda: true}
    archs: {each: "{major}{minor}{suffix}-real"}
    env:
      CMAKE_ARGS: >-
        -DGGML_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES={archs} -DGGML_NATIVE=OFF -DGGML_SSE42=ON
        -DGGML_AVX=ON -DGGML_AVX2=ON -DGGML_BMI2=ON -DGGML_FMA=ON -DGGML_F16C=ON
        -DGGML_CCACHE=OFF -DLLAMA_OPENSSL=OFF -DLLAMA_ALL_WARNINGS=OFF

# The package itself cannot be imported without a driver.
test:
  when: {release: ">=0.3.38"}
  run: >-
    python -I -c "import ctypes, importlib.util;
    (folder,) = importlib.util.find_spec('llama_cpp').submodule_search_locations;
    ctypes.CDLL(folder + '/lib/libggml-cpu.so').ggml_cpu_init()"
