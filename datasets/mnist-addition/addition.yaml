# One-digit MNIST addition: learn to read digits from nothing but the sums of pairs.
# Data: deephinge prepare mnist-addition --mnist DIR --output mnist.h5
rules:
  - "1: Neural(I, X) = Digit(I, X) ^2"
  - "Digit(I, +X) = 1 ."
  - "Sum(A, B, +Z) = 1 ."
  # Two digits give their sum, and a sum with one digit gives the other.
  - "Pair(A, B) & Plus(X, Y, Z) & Digit(A, X) & Digit(B, Y) -> Sum(A, B, Z) ."
  - "Sum(A, B, Z) & Plus(X, Y, Z) & Digit(A, X) -> Digit(B, Y) ."
  - "Sum(A, B, Z) & Plus(X, Y, Z) & Digit(B, Y) -> Digit(A, X) ."
  # Each digit is one that the sum allows.
  - "Digit(A, +X) >= Sum(A, B, Z) . {X: Possible(X, Z)}"
  - "Digit(B, +Y) >= Sum(A, B, Z) . {Y: Possible(Y, Z)}"

predicates:
  Neural/2: {type: DeepPredicate, network: lenet, classes: 10}
  Digit/2: {evaluations: [CategoricalEvaluator]}
  Sum/3: {evaluations: [{evaluator: CategoricalEvaluator, primary: true}]}
  Pair/2: {}
  Plus/3: {}
  Possible/2: {}

networks:
  lenet:
    layers:
      - convolution: {channels: 6, kernel: 5}
      - max-pool: 2
      - relu
      - convolution: {channels: 16, kernel: 5}
      - max-pool: 2
      - relu
      - dense: 120
      - relu
      - dense: 84
      - relu
      - dense: 10
      - softmax

training:
  loss: energy
  epochs: 3
  batch: 32
  learning-rate: 0.003
  weight-decay: 0.05
  tolerance: 0.01
  schedule: cosine

inference:
  decode: true
