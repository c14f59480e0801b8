# Cora: the topics of 2,708 papers, from their words, their citations and 5% of their labels.
# Data: deephinge prepare citation --files DIR --name cora --output cora.h5
rules:
  - "1: Neural(P, C) = Category(P, C) ^2"
  - "2: 0 * Link(P, Q) + Category(P, C) = Category(Q, C) ^2"
  # Smoothing favours the commonest topic. So each gets a share halfway between its labels' and an equal one.
  - "1: 2 * Category(+P, C) = |P| * Share(C) + |P| / 7 ^2"

# The network learns from the prediction at the labelled papers, so their labels are evidence only afterwards.
validation: &with-labels
  rules: ["1: Label(P, C) = Category(P, C) ^2"]
infer: *with-labels

predicates:
  Neural/2: {type: DeepPredicate, network: words, classes: 7, evaluations: [CategoricalEvaluator]}
  Category/2: {evaluations: [{evaluator: CategoricalEvaluator, primary: true}]}
  Link/2: {}
  Label/2: {}
  Share/1: {}

networks:
  words:
    layers: [{dense: 7}, softmax]

training:
  loss: binary-cross-entropy
  epochs: 20
  validate-every: 20
  batch: 0
  optimiser: sgd
  learning-rate: 0.01
  momentum: 0.7
  weight-decay: 5
  # The network fits its own labels, so learning the weights on those labels would trust it too far.
  weights: {frozen: true}
