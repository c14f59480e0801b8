# Addition of two numbers of any length, written in MNIST images: learn to read digits from nothing but the sums.
# Data: deephinge prepare mnist-addition --mnist DIR --output long.h5 --digits 4
#
# An addition E has a column at each place P, with the images A and B. A column's State S is its two digits and the
# carry into it, as one of 200 values, and every other atom is a sum over those. So the size is linear in the length.
rules:
  - "1: Neural(I, X) = Digit(I, X) ^2"
  # Evenly blurred digits fit any column whose carry is unknown. Only the leading column shows its carry, so learning
  # has to start there, and its images weigh more.
  - "6: Neural(A, X) + 0 * Column(E, P, A, B) + 0 * Next(P, Q) + 0 * Last(Q) = Digit(A, X) ^2"
  - "6: Neural(B, Y) + 0 * Column(E, P, A, B) + 0 * Next(P, Q) + 0 * Last(Q) = Digit(B, Y) ^2"
  - "Digit(I, +X) = 1 ."
  # What goes into a column. A term with the factor 0 only says where the rule applies.
  - "State(E, P, +S) + 0 * Column(E, P, A, B) = Digit(A, X) . {S: Left(S, X)}"
  - "State(E, P, +S) + 0 * Column(E, P, A, B) = Digit(B, Y) . {S: Right(S, Y)}"
  - "State(E, P, +S) = Carry(E, P, K) . {S: CarryIn(S, K)}"
  # What comes out of it.
  - "State(E, P, +S) = SumDigit(E, P, Z) . {S: Ones(S, Z)}"
  - "State(E, P, +S) + 0 * Next(P, Q) = Carry(E, Q, K) . {S: CarryOut(S, K)}"
  # Nothing is carried into the units, and the last carry is the sum's first digit.
  - "Carry(E, '0', '1') = 0 ."
  - "Carry(E, P, K) + 0 * Last(P) = SumDigit(E, P, K) ."

predicates:
  Neural/2: {type: DeepPredicate, network: reader, classes: 10}
  Digit/2: {evaluations: [CategoricalEvaluator]}
  # A sum is right only if all its digits are.
  SumDigit/3:
    evaluations: [{evaluator: CategoricalEvaluator, primary: true, options: {categoricalevaluator.groupindexes: 0}}]
  State/3: {}
  Carry/3: {}
  Column/4: {}
  Next/2: {}
  Last/1: {}
  Left/2: {}
  Right/2: {}
  CarryIn/2: {}
  Ones/2: {}
  CarryOut/2: {}

networks:
  reader:
    layers:
      - convolution: {channels: 16, kernel: 5}
      - max-pool: 2
      - relu
      - convolution: {channels: 32, kernel: 5}
      - max-pool: 2
      - relu
      - dense: 128
      - relu
      - dense: 10
      - softmax

training:
  loss: energy
  epochs: 30
  batch: 8
  learning-rate: 0.001
  weight-decay: 0.05
  schedule: cosine
  warp: {degrees: 10, scale: 0.1, shear: 0.15, shift: 2}
  # Enough to end the blur. More would leave a wrong digit too sure of itself to have a gradient.
  sharpen: 0.15
  tolerance: 0.01
  weights: {frozen: true}

inference:
  decode: true
  # Any digits make a sum, so all can be chosen at once, and the states, which no weighted rule touches,
  # are slow to polish.
  decode-rounds: 1
  polish: false
