version: 1
tried: {level: run, version: 2026.1}
uses_torch: false
# It links the driver and cuRAND, and finds the toolkit from the nvcc on the path. Its users' kernels
# are compiled by the nvcc of the machine that runs them.

# pycuda.driver cannot be loaded without a driver.
test:
  run: python -I -c "from pycuda._pvt_struct import pack; assert pack('B', 7) == bytes([7])"
