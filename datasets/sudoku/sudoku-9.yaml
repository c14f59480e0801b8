# Visual Sudoku, 9 by 9: learn to read digits from valid puzzles and one labelled row, and say which puzzles are valid.
# Data: deephinge prepare sudoku --mnist DIR --size 9 --output sudoku-9.h5
rules:
  # In a valid puzzle each row, column and box has each digit once. These sums average 1, so in inference this rule is
  # only a pull towards valid.
  - "1: Neural(P, +Cell, X) + 0 * Unit(U) = Valid(P) ^2 {Cell: In(Cell, U)}"
  # A misread digit usually keeps a little of the network's belief, and an absent one has almost none.
  - "1: 10 * Neural(P, +Cell, X) + 0 * Unit(U) >= Valid(P) ^2 {Cell: In(Cell, U)}"
  - "1: 100 * Neural(P, +Cell, X) + 0 * Unit(U) >= Valid(P) ^2 {Cell: In(Cell, U)}"
  - "1: 1000 * Neural(P, +Cell, X) + 0 * Unit(U) >= Valid(P) ^2 {Cell: In(Cell, U)}"

predicates:
  Neural/3: {type: DeepPredicate, network: digits, classes: 9, evaluations: [CategoricalEvaluator]}
  Valid/1: {evaluations: [{evaluator: AUCEvaluator, primary: true}]}
  Unit/1: {}
  In/2: {}

networks:
  digits:
    layers:
      - convolution: {channels: 16, kernel: 5}
      - max-pool: 2
      - relu
      - convolution: {channels: 16, kernel: 5}
      - max-pool: 2
      - relu
      - dense: 128
      - relu
      - dense: 9
      - softmax

training:
  loss: energy
  epochs: 40
  validate-every: 40
  batch: 2
  learning-rate: 0.002
  supervised: 4
  # Equal belief in all digits satisfies every rule.
  sharpen: 1.5
  warp: {degrees: 12, scale: 0.12, shear: 0.15, shift: 2}
  weights: {frozen: true}
