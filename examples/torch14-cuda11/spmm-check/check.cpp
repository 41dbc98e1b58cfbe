// Compares the cusparse-spmm fix's csrmm2 with a dense product on the CPU. Exits 1 on a difference.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <memory>
#include <random>
#include <vector>

#include "csrmm2.h"

namespace {

void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  std::exit(2);
}

using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;

struct Allocator {
  Memory allocate(std::size_t bytes) const {
    void* memory = nullptr;
    if (bytes) require(cudaMalloc(&memory, bytes));
    return Memory(memory, cudaFree);
  }
};

template <typename T>
struct OnDevice {
  explicit OnDevice(const std::vector<T>& host)
      : memory(Allocator().allocate(host.size() * sizeof(T))) {
    if (host.empty()) return;
    require(cudaMemcpy(get(), host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  }
  T* get() const { return static_cast<T*>(memory.get()); }
  Memory memory;
};

struct Shape {
  int m, n, k;
  double density;
  int padding;  // Added to the leading dimensions; it must come back untouched.
};

cusparseOperation_t operation(char letter) {
  if (letter == 'n') return CUSPARSE_OPERATION_NON_TRANSPOSE;
  return letter == 't' ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
}

// The largest difference from the dense product; infinite when the call fails or gives a NaN.
template <typename T>
double difference(cusparseHandle_t handle, Shape s, char op_a, char op_b, T beta) {
  std::mt19937 seed(7);
  std::uniform_real_distribution<double> uniform(-1, 1);
  const bool flip_a = op_a != 'n', flip_b = op_b != 'n';
  const int a_rows = flip_a ? s.k : s.m, a_columns = flip_a ? s.m : s.k;
  const int ldb = (flip_b ? s.n : s.k) + s.padding, ldc = s.m + s.padding;
  const T alpha = 1.5;

  std::vector<T> a(a_rows * a_columns), values, b(ldb * (flip_b ? s.k : s.n)), c(ldc * s.n);
  std::vector<int> row_starts{0}, columns;
  for (int row = 0; row < a_rows; ++row) {
    for (int column = 0; column < a_columns; ++column) {
      if (std::abs(uniform(seed)) >= s.density) continue;
      values.push_back(a[row * a_columns + column] = uniform(seed));
      columns.push_back(column);
    }
    row_starts.push_back(values.size());
  }
  for (T& value : b) value = uniform(seed);
  for (T& value : c) value = uniform(seed);

  std::vector<double> expected(c.begin(), c.end());
  for (int i = 0; i < s.m; ++i) {
    for (int j = 0; j < s.n; ++j) {
      double sum = 0;
      for (int p = 0; p < s.k; ++p) {
        sum += double(flip_a ? a[p * a_columns + i] : a[i * a_columns + p]) *
               (flip_b ? b[j + p * ldb] : b[p + j * ldb]);
      }
      expected[i + j * ldc] = alpha * sum + double(beta) * c[i + j * ldc];
    }
  }

  OnDevice<T> d_values(values), d_b(b), d_c(c);
  OnDevice<int> d_row_starts(row_starts), d_columns(columns);
  Allocator allocator;
  cusparseMatDescr_t layout;
  cusparseCreateMatDescr(&layout);
  const cusparseStatus_t status = torchbuild::csrmm2(
      allocator, handle, operation(op_a), operation(op_b), s.m, s.n, s.k, int(values.size()),
      &alpha, layout, d_values.get(), d_row_starts.get(), d_columns.get(), d_b.get(), ldb, &beta,
      d_c.get(), ldc);
  cusparseDestroyMatDescr(layout);
  if (status != CUSPARSE_STATUS_SUCCESS) {
    std::printf("cuSPARSE: %s\n", cusparseGetErrorString(status));
    return std::numeric_limits<double>::infinity();
  }
  require(cudaMemcpy(c.data(), d_c.get(), c.size() * sizeof(T), cudaMemcpyDeviceToHost));
  double worst = 0;
  for (std::size_t i = 0; i < c.size(); ++i) {
    if (std::isnan(c[i])) return std::numeric_limits<double>::infinity();
    worst = std::max(worst, std::abs(c[i] - expected[i]));
  }
  return worst;
}

template <typename T>
int count_failures(cusparseHandle_t handle, const char* type, double tolerance) {
  const Shape shapes[] = {{5, 3, 7, 0.5, 0}, {67, 33, 129, 0.1, 3}, {300, 1, 200, 0.02, 0},
                          {40, 17, 1, 1, 0}, {1, 9, 64, 0.5, 2},    {8, 4, 6, 0, 0}};
  int cases = 0, failures = 0;
  double worst = 0;
  for (Shape s : shapes) {
    for (char op_a : {'n', 't', 'c'}) {
      for (char op_b : {'n', 't', 'c'}) {
        for (T beta : {T(0), T(-0.5)}) {
          const double found = difference<T>(handle, s, op_a, op_b, beta);
          worst = std::max(worst, found);
          ++cases;
          if (found <= tolerance) continue;
          ++failures;
          std::printf("FAILED %s m=%d n=%d k=%d density=%g op=%c%c beta=%g: off by %g\n", type,
                      s.m, s.n, s.k, s.density, op_a, op_b, double(beta), found);
        }
      }
    }
  }
  std::printf("%s: %d of %d match, largest difference %.3g\n", type, cases - failures, cases, worst);
  return failures;
}

}  // namespace

int main() {
  cudaDeviceProp device;
  require(cudaGetDeviceProperties(&device, 0));
  cusparseHandle_t handle;
  if (cusparseCreate(&handle) != CUSPARSE_STATUS_SUCCESS) {
    std::fprintf(stderr, "cuSPARSE does not start\n");
    return 2;
  }
  int version = 0;
  cusparseGetVersion(handle, &version);
  std::printf("%s, cuSPARSE %d\n", device.name, version);
  int failures = count_failures<float>(handle, "float", 1e-5);
  failures += count_failures<double>(handle, "double", 1e-13);
  cusparseDestroy(handle);
  return failures ? 1 : 0;
}
