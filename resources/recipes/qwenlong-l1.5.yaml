name: qwenlong-l1.5
about: GRPO at three lengths, a memory agent, their SCE merge, and one more stage (QwenLong-L1.5).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  judge: $writer # Judges an answer that does not contain the reference
  documents: null # Files and folders
  library: null # Or a library
  count: 120 # Questions of each method
  max-calls: 20000 # The most calls of the writer that a method may make
  hold-out: 0.2 # The share of the sources that is only scored on
  skip: [] # Checks of the questions that are left out
  short: 2048 # Tokens of context in the first stage
  medium: 4096 # In the second
  long: 8192 # In the third and the fourth
  longest: 16384 # That the memory agent reads
  reader: { section: 2048, memory: 256 } # Tokens that it reads at a time, and that it may keep
  warm-up-reader: $reader # The same, while it learns its form
  warm-up-rows: 60 # Of planted facts, that it learns its form from
  warm-up-lr: 5e-4 # The learning rate of that
  tries: 4 # Answers to each row that measure its difficulty before a stage
  max-solved: 0.75 # The share of them that may be right
  steps: 20 # Of each full-context stage
  memory-steps: 8 # Of the memory stage
  batch: 3 # Prompts of a step
  group: 8 # Replies to each
  max-new-tokens: 128 # Of an answer
  lr: 3e-5 # The learning rate
  reward: hybrid # For training
  scored-by: contains # For the scores
  scored-rows: 24 # Held-out rows that each score is on

sizes:
  smoke:
    count: 16
    hold-out: 0.3
    short: 256
    medium: 448
    long: 704
    longest: 1024
    reader: { section: 384, memory: 32 }
    warm-up-reader: { section: 32, memory: 32 }
    warm-up-rows: 24
    warm-up-lr: 1e-3
    tries: 1
    max-solved: 1
    steps: 1
    memory-steps: 1
    batch: 2
    group: 4
    max-new-tokens: 24
    lr: 1e-3
    reward: { kind: sum, of: [hybrid, { kind: length, min: 1000, unit: characters, weight: -0.1 }] }
    scored-rows: 1

stages:
  - synth: graph
    method: graph
    <<: &questions
      model: $writer
      documents: $documents
      library: $library
      count: $count
      max-calls: $max-calls
      hold-out: $hold-out
      skip: $skip
      length: [$short, $medium, $long, $longest]
      optional: true

  - synth: tables
    method: tables
    <<: *questions

  - synth: mase
    method: mase
    <<: *questions

  - filter: questions
    data: [$graph, $tables, $mase]

  - filter: test
    data: [$graph.held-out, $tables.held-out, $mase.held-out]
    count: $scored-rows

  - eval: start
    model: $model
    scores: &scores
      full context: &score
        data: $test
        reward: $scored-by
        max-new-tokens: $max-new-tokens
        thinking: off
      memory agent:
        <<: *score
        mode: memory
        reader: $reader

  - filter: rows-1
    data: $questions
    max-length: $short
    difficulty: &difficulty
      model: $model
      samples: $tries
      max-solved: $max-solved
      reward: contains
      max-new-tokens: $max-new-tokens
      thinking: off

  - train: stage-1
    model: $model
    data: $rows-1
    <<: &grpo
      method: grpo
      steps: $steps
      batch: $batch
      group: $group
      lr: $lr
      max-new-tokens: $max-new-tokens
      thinking: off
      temperature: 0.7
      top-p: 0.95
      task-balance: equal
      advantage: task
      entropy-band: auto
      reward: $reward
      judge: $judge
      validation: 0
      scores: *scores

  - filter: rows-2
    data: $questions
    longer-than: $short
    max-length: $medium
    difficulty: { <<: *difficulty, model: $stage-1 }

  - train: stage-2
    model: $stage-1
    data: $rows-2
    <<: *grpo

  - filter: rows-3
    data: $questions
    longer-than: $medium
    max-length: $long
    difficulty: { <<: *difficulty, model: $stage-2 }

  - train: stage-3
    model: $stage-2
    data: $rows-3
    <<: *grpo

  - filter: memory-rows
    data: $questions
    longer-than: $long

  # A model that never writes a memory always answers "not found", which leaves a reward nothing to choose between.
  - train: memory-warm-up
    model: $stage-3
    agent: memory
    reader: $warm-up-reader
    documents: $documents
    library: $library
    rows: $warm-up-rows
    batch: 1
    lr: $warm-up-lr
    hold-out: 0
    validation: 0

  - train: memory
    model: $memory-warm-up
    data: $memory-rows
    agent: memory
    reader: $reader
    steps: $memory-steps
    <<: *grpo

  # Measured from stage 3, one of the two would have no change, and SCE would give the other back.
  - merge: merged
    quant: f16
    config:
      merge_method: sce
      base_model: $stage-1.start
      models: [{ model: $stage-3 }, { model: $memory }]
    scores: *scores

  - train: stage-4
    model: $merged
    data: $rows-3
    seed: 1
    <<: *grpo
