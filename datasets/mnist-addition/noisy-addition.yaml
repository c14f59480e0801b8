# The published experiment: one-digit MNIST addition from 150 examples, beside a second, unreliable digit reader.
# Data: deephinge prepare mnist-addition --mnist DIR --output noisy.h5 --train 150 --test 250 --noise 0.25
rules:
  # Training learns the network, and how far to trust it beside Local, which lists its zeros too.
  - "1: Neural(I, X) = Digit(I, X) ^2"
  - "1: Local(I, X) = Digit(I, X) ^2"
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
  Neural/2: {type: DeepPredicate, network: reader, classes: 10}
  Local/2: {}
  Digit/2: {evaluations: [CategoricalEvaluator]}
  Sum/3: {evaluations: [{evaluator: CategoricalEvaluator, primary: true}]}
  Pair/2: {}
  Plus/3: {}
  Possible/2: {}

networks:
  # A LeNet whose second pool is wider: with only 300 images, it pays to forget where a stroke was.
  reader:
    layers:
      - dropout: 0.2
      - convolution: {channels: 8, kernel: 5}
      - max-pool: 2
      - relu
      - convolution: {channels: 32, kernel: 5}
      - max-pool: 4
      - relu
      - dropout: 0.3
      - dense: 84
      - relu
      - dense: 10
      - softmax

training:
  loss: energy
  epochs: 700
  batch: 32
  learning-rate: 0.002
  schedule: cosine
  # Without noise on its logits, the network can fit so few examples with blurred outputs.
  gumbel: 1
  # Dropout is for runs without warps.
  dropout: false
  warp: {degrees: 15, scale: 0.15, shear: 0.2, shift: 2.5}
  weights: {rate: 0.1}
  energy:
    weights: {barrier: 0.35}
  structured-perceptron:
    weights: {barrier: 0.03}

inference:
  decode: true
