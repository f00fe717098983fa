name: long-context
about: Continued pre-training at rising length and RoPE base, then SFT on short and on mixed rows (Qwen2.5-1M).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  documents: null # Files and folders
  library: null # Or a library
  count: 200 # Questions to write
  hold-out: 0.2 # The share of the sources that is only scored on
  skip: [] # Checks of the questions that are left out
  short: 2048 # Tokens of context in the short rows
  long: 8192 # In the long ones
  tokens: [2048, 4096, 8192] # Of the synthetic rows
  stages: ['2048:1e6', '4096:5e6', '8192:1e7'] # The same lengths, each with its RoPE base
  rows: 64 # Synthetic rows of each length
  steps: 60 # Of continued pre-training
  sft-steps: 30 # Of each stage of SFT
  batch: 4 # Rows of a step
  max-new-tokens: 128 # Of an answer
  scored-by: contains # The reward of the scores
  scored-rows: 24 # Held-out rows that each score is on

sizes:
  smoke:
    count: 8
    hold-out: 0.3
    short: 256
    long: 512
    tokens: [512, 1024]
    stages: [512, '1024:2e5']
    rows: 4
    steps: 2
    sft-steps: 1
    batch: 2
    max-new-tokens: 24
    scored-rows: 1

stages:
  - long: tasks
    model: $model
    documents: $documents
    library: $library
    tokens: $tokens
    rows: $rows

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

  # Three of every four rows of a stage are long.
  - train: lengthening
    model: $model
    data: $tasks
    method: cpt
    stages: $stages
    steps: $steps
    batch: $batch
    validation: 0
    scores: *scores

  - filter: short-rows
    data: $simple
    max-length: $short

  - train: short-sft
    model: $lengthening
    data: $short-rows
    <<: &sft
      steps: $sft-steps
      batch: $batch
      thinking: off
      validation: 0
      scores: *scores

  - train: mixed-sft
    model: $short-sft
    data: $simple
    <<: *sft
