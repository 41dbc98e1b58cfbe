// Stands in for torch's Python bindings, which <torch/torch.h> includes in every extension.
#include <Python.h>
