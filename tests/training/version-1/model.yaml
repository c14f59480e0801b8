# The files beside this one are in format version 1, and must never be written again.
rules:
  - "2: Looks(P, K) = Is(P, K) ^2"
  - "1: Hint(P, K) -> Is(P, K) ^2"
  - "Is(P, +K) = 1 ."
predicates:
  Looks/2: {type: DeepPredicate, network: net, classes: 2}
  Hint/2: {}
  Is/2: {evaluations: [CategoricalEvaluator]}
networks:
  net: {layers: [{dense: 3}, relu, {dense: 2}, softmax]}
training: {epochs: 4000, batch: 2, learning-rate: 0.001}
