# Which number of topics does each rule choose, as the true number grows?
notebook: 06_number_of_topics
sections: []
grid:
  true_topics: [4, 6, 8, 10, 12, 15]
  seed: [0, 1, 2]
figure:
  x: true_topics
  y: [chosen, chosen_by_topic, chosen_by_paper]
