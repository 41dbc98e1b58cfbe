__global__ void scale_kernel(float* values, long count, float by) {
    long index = blockIdx.x * (long)blockDim.x + threadIdx.x;
    if (index < count) values[index] *= by;
}

void scale(float* values, long count, float by) {
    scale_kernel<<<(count + 255) / 256, 256>>>(values, count, by);
}
