# How many true nulls do model 4 and the closed form reject, in the fitted range and far outside it?
notebook: 02_quantile_regression
sections: []
parameters:
  n_exact: 400000
grid:
  s: [0.7, 1.0, 1.3]
  v: [100, 1000, 10000]
  n: [10, 30, 100, 300, 1000, 3000]
figure:
  x: n
  y: [model4_level, closed_form_level]
  hue: v
  row: s
  reference: 0.05
