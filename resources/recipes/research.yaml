name: research
about: GRPO on searching and answering, with a warm-up only if the reward gives no signal (ReSearch).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  documents: null # Files and folders
  library: null # Or a library
  count: 200 # Questions to write
  hold-out: 0.2 # The share of the sources that is only scored on
  skip: [] # Checks of the questions that are left out
  results: 3 # Of each search
  result-tokens: 96 # Of each result
  window: 2048 # Tokens that no call of the agent goes past
  max-steps: 6 # Its calls of tools
  max-new-tokens: 128 # Of each of its steps
  warm-up-rows: 200 # Solved questions on planted facts, if a warm-up is needed
  steps: 60 # Of reinforcement learning
  batch: 4 # Prompts of a step
  group: 5 # Replies to each
  lr: 3e-5 # Its learning rate
  reward: f1 # Its reward
  scored-by: contains # The reward of the scores
  scored-rows: 24 # Held-out rows that each score is on

sizes:
  smoke:
    count: 8
    hold-out: 0.3
    results: 1
    result-tokens: 32
    window: 2048
    max-steps: 1
    max-new-tokens: 48
    warm-up-rows: 4
    steps: 1
    batch: 2
    group: 4
    lr: 1e-3
    reward: { kind: sum, of: [f1, { kind: length, min: 1000, unit: tokens, weight: -0.1 }] }
    scored-rows: 1

stages:
  - synth: graph
    method: graph
    model: $writer
    documents: $documents
    library: $library
    count: $count
    hold-out: $hold-out
    skip: $skip
    context: false

  - filter: test
    data: $graph.held-out
    count: $scored-rows

  - eval: start
    model: $model
    scores: &scores
      research:
        data: $test
        reward: $scored-by
        max-new-tokens: $max-new-tokens
        <<: &agent
          agent: research
          tools: [search]
          results: $results
          result-tokens: $result-tokens
          window: $window
          max-steps: $max-steps
          documents: $documents
          library: $library

  - train: warm-up
    model: $model
    rows: $warm-up-rows
    hold-out: 0
    validation: 0
    <<: *agent
    unless-signal: &grpo
      data: $graph
      method: grpo
      steps: $steps
      batch: $batch
      group: $group
      lr: $lr
      kl: 0.001
      max-new-tokens: $max-new-tokens
      reward: $reward
      validation: 0
      <<: *agent

  - train: reinforcement
    model: $warm-up
    <<: *grpo
    scores: *scores
