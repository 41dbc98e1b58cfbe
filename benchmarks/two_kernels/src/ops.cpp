#include <ATen/core/Tensor.h>
#include <torch/library.h>

void scale(float* values, long count, float by);
void shift(float* values, long count, float by);

static void affine(at::Tensor values, double factor, double offset) {
    scale(values.data_ptr<float>(), values.numel(), factor);
    shift(values.data_ptr<float>(), values.numel(), offset);
}

TORCH_LIBRARY(two_kernels, library) { library.def("affine_", affine); }
