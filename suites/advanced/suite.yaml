format: 2
name: advanced
description: >-
  Tasks with several right answers, customers who change their minds, and colleagues who edit the
  same records. All of it is synthetic and model-written.
