networks:
  n: {input: [1, 8, 8], weights: w, layers: [{convolution: {channels: 2, kernel: 3, stride: 1, padding: 0}}, max-pool: 2,
      relu, dropout: 0.5, {dense: {units: 3, name: fc}}, softmax]}
predicates:
  A/1: &data {truth: {validation: [[a, 1]]}}
  C/1: *data
  N/2: {type: DeepPredicate, network: n, classes: 3, features: f, options: {class-size: 3}}
rules:
  - '1: N(X, ''0'') -> A(X)'
  - >-
    N(X, +Y)
    = 1 .
training: {warp: {degrees: 15}, betas: [0.9, 0.99]}
inference: {decode: true}
