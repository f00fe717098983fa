name: webdancer
about: SFT on a teacher's runs with the link tools, then DAPO on the questions left over (WebDancer).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  teacher: $writer # Whose research is imitated
  judge: $writer # Judges answers
  documents: null # Files and folders
  library: null # Or a library
  count: 120 # Questions of each method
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
    steps: 1
    batch: 2
    group: 4
    lr: 1e-3
    reward: { kind: sum, of: [judge, { kind: length, min: 1000, unit: tokens, weight: -0.1 }] }
    scored-rows: 1

stages:
  - synth: crawl
    method: crawl
    model: $writer
    documents: $documents
    library: $library
    count: $count
    hold-out: $hold-out
    skip: $skip
    context: false
    optional: true

  - synth: easy-to-hard
    method: easy-to-hard
    model: $writer
    documents: $documents
    library: $library
    count: $count
    hold-out: $hold-out
    skip: $skip
    context: false
    optional: true

  - filter: test
    data: [$crawl.held-out, $easy-to-hard.held-out]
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
          tools: [search, open, follow]
          results: $results
          result-tokens: $result-tokens
          window: $window
          max-steps: $max-steps
          documents: $documents
          library: $library

  - filter: lessons
    data: [$crawl, $easy-to-hard]
    count: $taught

  - distil: runs
    model: $teacher
    data: $lessons
    attempts: $attempts
    reward: hybrid
    judge: $judge
    min-reward: $min-reward
    <<: *agent

  - train: imitation
    model: $model
    data: $runs
    steps: $sft-steps
    batch: 2
    validation: 0
    <<: *agent
    scores: *scores

  - filter: left-over
    data: [$crawl, $easy-to-hard]
    without: $runs

  - train: reinforcement
    model: $imitation
    data: $left-over
    method: dapo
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
