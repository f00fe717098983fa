name: websailor
about: SFT on a teacher's runs with rewritten thoughts, then DAPO with flat groups refilled by copies (WebSailor).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  teacher: $writer # Whose research is imitated
  judge: $writer # Judges answers
  documents: null # Files and folders
  library: null # Or a library
  count: 200 # Questions to write
  hold-out: 0.2 # The share of the sources that is only scored on
  skip: [] # Checks of the questions that are left out
  results: 3 # Of each search
  result-tokens: 96 # Of each result
  window: 4096 # Tokens that no call of the agent goes past
  max-steps: 6 # Its calls of tools
  max-new-tokens: 192 # Of each of its steps
  taught: 120 # Questions that the teacher researches
  attempts: 3 # Its runs of each
  min-reward: 1 # Of a run that is imitated
  sft-steps: 60 # On those runs
  min-calls: 2 # Of tools, in a run that is imitated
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
    taught: 3
    attempts: 1
    min-reward: 0
    sft-steps: 1
    min-calls: 1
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
          agent: research
          tools: [search, open]
          results: $results
          result-tokens: $result-tokens
          window: $window
          max-steps: $max-steps
          documents: $documents
          library: $library

  - filter: lessons
    data: $fog
    count: $taught

  - distil: runs
    model: $teacher
    data: $lessons
    attempts: $attempts
    reward: hybrid
    judge: $judge
    min-reward: $min-reward
    rewrite-thoughts: true
    min-calls: $min-calls
    <<: *agent

  - train: imitation
    model: $model
    data: $runs
    steps: $sft-steps
    batch: 2
    validation: 0
    <<: *agent
    scores: *scores

  - train: reinforcement
    model: $imitation
    data: $fog
    method: dapo
    resample: 0
    refill: copies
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
