# How do the delay T and the fragment length L trade Algorithm 4's two errors, on the presidents?
notebook: 11_authorship
sections: [errors]
grid:
  T: [5, 10, 20]
  L: [500, 1000, 2000, 3000, 4000, 5000]
figure:
  x: L
  y: [mean_ari, false_different, false_same]
  hue: T
