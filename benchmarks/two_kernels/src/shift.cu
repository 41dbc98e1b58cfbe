__global__ void shift_kernel(float* values, long count, float by) {
    long index = blockIdx.x * (long)blockDim.x + threadIdx.x;
    if (index < count) values[index] += by;
}

void shift(float* values, long count, float by) {
    shift_kernel<<<(count + 255) / 256, 256>>>(values, count, by);
}
