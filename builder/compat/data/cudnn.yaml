version: 1
sources:
  - conda-forge's cudnn packages and NVIDIA's image tags, for the CUDA of each release
  - pytorch/pytorch issue 162574, for the archs that 9.11 dropped

# cuda: what the release was made for. sm: its lowest arch; the step at 8.8 is unverified.
releases: |
  cudnn     cuda      sm
  -6        -8.0      3.0
  7-7       8.0-10.2  3.0
  8.0-8.0   10.1-11   3.5
  8.1-8.7   10.2-11   3.5
  8.8-8     11.0-12   5.0
  9.0-9.10  11.0-12   5.0
  9.11-9    12.0-13   7.5

# An omitted `cudnn` gets the first of these that suits torch and the archs.
picks: |
  cuda       versions
  13.0-      9
  12.0-12    9.10 8.9
  11.3-11    9.10 8.9 8.4
  11.1-11.2  8.1 8.9
  11.0-11.0  8.0 8.9
  -10        7
