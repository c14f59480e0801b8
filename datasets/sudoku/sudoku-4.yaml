rules:
  - "1: Neural(P, +Cell, X) + 0 * Unit(U) >= Valid(P) ^2 {Cell: In(Cell, U)}"
  - "1: Neural(P, +Cell, X) + 0 * Unit(U) <= 2 - Valid(P) ^2 {Cell: In(Cell, U)}"
  - "1: Valid(P) ^2"
predicates:
  Neural/3: {type: DeepPredicate, network: lenet, classes: 4, evaluations: [CategoricalEvaluator]}
  Valid/1: {evaluations: [{evaluator: AUCEvaluator, primary: true}]}
  Unit/1: {}
  In/2: {}
networks:
  lenet:
    layers:
      - convolution: {channels: 8, kernel: 5}
      - max-pool: 2
      - relu
      - convolution: {channels: 16, kernel: 5}
      - max-pool: 2
      - relu
      - dense: 128
      - relu
      - dense: 4
      - softmax
training:
  loss: energy
  epochs: 60
  validate-every: 1000
  batch: 4
  learning-rate: 0.002
  supervised: 1
  sharpen: 2
  warp: {degrees: 12, scale: 0.12, shear: 0.15, shift: 2}
  weights: {frozen: true}
