epochs: 27
optimizer:
  lr: 0.01
  momentum: 0.5
