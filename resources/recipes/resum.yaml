name: resum
about: GRPO on research that summarises when its window fills, with one advantage for all segments (ReSum).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  judge: $writer # Judges answers
  documents: null # Files and folders
  library: null # Or a library
  count: 200 # Questions to write
  hold-out: 0.2 # The share of the sources that is only scored on
  skip: [] # Checks of the questions that are left out
  results: 3 # Of each search
  result-tokens: 96 # Of each result
  window: 2048 # Tokens that no call of the agent goes past
  max-steps: 10 # Its calls of tools
  max-new-tokens: 128 # Of each of its steps
  steps: 30 # Of reinforcement learning
  batch: 4 # Prompts of a step
  group: 8 # Replies to each
  lr: 3e-5 # Its learning rate
  reward: judge # Its reward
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
    steps: 1
    batch: 2
    group: 4
    lr: 1e-3
    reward: { kind: sum, of: [judge, { kind: length, min: 1000, unit: tokens, weight: -0.1 }] }
    scored-rows: 1

stages:
  - synth: fog
    method: fog
    model: $writer
    documents: $documents
    library: $library
    count: $count
    hold-out: $hold-out
    skip: $skip
    context: false

  - filter: test
    data: $fog.held-out
    count: $scored-rows

  - eval: start
    model: $model
    scores: &scores
      research:
        data: $test
        reward: $scored-by
        max-new-tokens: $max-new-tokens
        <<: &agent
          agent: resum
          tools: [search, open]
          results: $results
          result-tokens: $result-tokens
          window: $window
          max-steps: $max-steps
          documents: $documents
          library: $library

  - train: reinforcement
    model: $model
    data: $fog
    method: grpo
    steps: $steps
    batch: $batch
    group: $group
    lr: $lr
    max-new-tokens: $max-new-tokens
    reward: $reward
    judge: $judge
    validation: 0
    <<: *agent
    scores: *scores
