name: agentfounder
about: Continued pre-training on synthesised actions, short and then long, then SFT on a teacher's runs (AgentFounder).

inputs:
  model: qwen3-0.6b # The model that is trained
  writer: qwen3-1.7b # Writes the questions, and checks them
  teacher: $writer # Whose research is imitated
  judge: $writer # Judges answers
  documents: null # Files and folders
  library: null # Or a library
  count: 200 # Questions, and texts of actions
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
  general: null # A file of general text, beside the documents' own
  short: 2048 # Tokens of a row in the first stage of pre-training
  long: 8192 # In the second
  mixed-rows: 400 # Of each stage, shared equally among actions and text
  steps: 40 # Of each stage
  batch: 4 # Rows of a step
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
    short: 256
    long: 512
    mixed-rows: 8
    steps: 1
    batch: 2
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

  - filter: lessons
    data: $graph
    count: $taught

  - distil: runs
    model: $teacher
    data: $lessons
    attempts: $attempts
    reward: hybrid
    judge: $judge
    min-reward: $min-reward
    <<: *agent

  - synth: actions
    method: actions
    model: $writer
    documents: $documents
    library: $library
    count: $count
    hold-out: $hold-out
    skip: $skip
    runs: $runs

  - filter: short-text
    passages: $short
    <<: &mix
      data: [$actions, $general]
      documents: $documents
      library: $library
      count: $mixed-rows

  - train: short-cpt
    model: $model
    data: $short-text
    max-length: $short
    <<: &cpt
      method: cpt
      steps: $steps
      batch: $batch
      validation: 0

  - filter: long-text
    passages: $long
    seed: 1
    <<: *mix

  - train: long-cpt
    model: $short-cpt
    data: $long-text
    max-length: $long
    <<: *cpt
    scores: *scores

  - train: imitation
    model: $long-cpt
    data: $runs
    steps: $sft-steps
    batch: 2
    validation: 0
    <<: *agent
    scores: *scores
