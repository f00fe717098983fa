name: qwenlong-l1
about: A warm-up, then DAPO at two lengths with hard examples carried over (QwenLong-L1).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  judge: $writer # Judges answers
  documents: null # Files and folders
  library: null # Or a library
  count: 300 # Questions to write
  hold-out: 0.2 # The share of the sources that is only scored on
  skip: [] # Checks of the questions that are left out
  short: 2048 # Tokens of context in the warm-up and the first phase
  long: 4096 # In the second phase
  phases: [3072, 8192] # The longest prompt of each phase, in the model's own tokens
  sft-steps: 30 # Of the warm-up
  steps: 40 # Of reinforcement learning
  batch: 4 # Prompts of a step
  group: 8 # Replies to each
  lr: 3e-5 # Its learning rate
  reward: hybrid # Its reward
  max-new-tokens: 128 # Of an answer
  scored-by: contains # The reward of the scores
  scored-rows: 24 # Held-out rows that each score is on

sizes:
  smoke:
    count: 8
    hold-out: 0.3
    short: 256
    long: 1400
    phases: [1300, 8000]
    sft-steps: 1
    steps: 2
    batch: 2
    group: 4
    lr: 1e-3
    reward: { kind: sum, of: [hybrid, { kind: length, min: 1000, unit: characters, weight: -0.1 }] }
    max-new-tokens: 24
    scored-rows: 1

stages:
  - synth: simple
    method: simple
    model: $writer
    documents: $documents
    library: $library
    count: $count
    hold-out: $hold-out
    skip: $skip
    length: [$short, $long]

  - filter: test
    data: $simple.held-out
    count: $scored-rows

  - eval: start
    model: $model
    scores: &scores
      full context:
        data: $test
        reward: $scored-by
        max-new-tokens: $max-new-tokens
        thinking: off

  - filter: short-rows
    data: $simple
    max-length: $short

  - train: warm-up
    model: $model
    data: $short-rows
    steps: $sft-steps
    batch: $batch
    thinking: off
    validation: 0
    scores: *scores

  - train: reinforcement
    model: $warm-up
    data: $simple
    method: dapo
    phases: $phases
    carry: 0.25
    steps: $steps
    batch: $batch
    group: $group
    lr: $lr
    max-new-tokens: $max-new-tokens
    thinking: off
    temperature: 0.7
    top-p: 0.95
    entropy-band: off
    reward: $reward
    judge: $judge
    validation: 0
    scores: *scores
