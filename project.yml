title: "spacy-semicrf"
description: >-
  Trains, evaluates and packages a semi-Markov CRF for named entities. By default it runs on a
  small, model-labelled sample; `--vars.corpus conll2003` runs it on a real corpus.

vars:
  # "sample", or a name in project/corpora.yml
  corpus: "sample"
  lang: "en"
  # A corpus's files are read from <data_dir>/<corpus>/, and downloaded to there if absent.
  data_dir: "work/data"
  preset: "fast"
  # More options for `spacy train`, with a leading space: " --training.max_steps 500"
  overrides: ""
  version: "0.1.0"

workflows:
  all: [fetch, convert, init, train, evaluate, package, show]
  benchmark: [fetch, convert, compare]

commands:
  - name: fetch
    help: "Find or download the corpus, and check it"
    script:
      - "python -m project.scripts.fetch ${vars.corpus} work/${vars.corpus}/text --data-dir '${vars.data_dir}' --lang ${vars.lang}"

  - name: convert
    help: "Convert the column files to spaCy's format"
    script:
      - "python -m spacy semicrf convert work/${vars.corpus}/text/train.conll work/${vars.corpus}/corpus/train.spacy --task ner --lang ${vars.lang}"
      - "python -m spacy semicrf convert work/${vars.corpus}/text/dev.conll work/${vars.corpus}/corpus/dev.spacy --task ner --lang ${vars.lang}"
      - "python -m spacy semicrf convert work/${vars.corpus}/text/test.conll work/${vars.corpus}/corpus/test.spacy --task ner --lang ${vars.lang}"
    deps: ["work/${vars.corpus}/text"]
    outputs: ["work/${vars.corpus}/corpus"]

  - name: init
    help: "Write the training config"
    script:
      - "python -m spacy semicrf init work/${vars.corpus}/config.cfg --task ner --lang ${vars.lang} --preset ${vars.preset} --force"
    outputs: ["work/${vars.corpus}/config.cfg"]

  - name: train
    help: "Train the model"
    script:
      - "python -m spacy train work/${vars.corpus}/config.cfg --output work/${vars.corpus}/training --paths.train work/${vars.corpus}/corpus/train.spacy --paths.dev work/${vars.corpus}/corpus/dev.spacy ${vars.overrides}"
    deps: ["work/${vars.corpus}/config.cfg", "work/${vars.corpus}/corpus"]
    outputs: ["work/${vars.corpus}/training/model-best"]

  - name: evaluate
    help: "Score the model on the test set"
    script:
      - "python -m spacy benchmark accuracy work/${vars.corpus}/training/model-best work/${vars.corpus}/corpus/test.spacy --output work/${vars.corpus}/metrics.json"
    deps: ["work/${vars.corpus}/training/model-best", "work/${vars.corpus}/corpus/test.spacy"]
    outputs: ["work/${vars.corpus}/metrics.json"]

  - name: package
    help: "Make the model a wheel that pip can install"
    script:
      - "python -m spacy package work/${vars.corpus}/training/model-best work/${vars.corpus} --name semicrf_${vars.corpus} --version ${vars.version} --build none --force"
      # spaCy's own build step would download its build tools.
      - "python -m pip wheel work/${vars.corpus}/${vars.lang}_semicrf_${vars.corpus}-${vars.version} --wheel-dir work/${vars.corpus}/dist --no-deps --no-build-isolation --no-index --quiet"
    deps: ["work/${vars.corpus}/training/model-best"]
    outputs: ["work/${vars.corpus}/dist"]

  - name: show
    help: "Print the entities that the model finds in a sentence"
    script:
      - "python -m project.scripts.show work/${vars.corpus}/training/model-best"

  - name: compare
    help: "Train, score and time the model beside spaCy's ner, on one thread"
    script:
      - "python -m project.benchmarks.compare work/${vars.corpus}/corpus work/${vars.corpus}/benchmark --lang ${vars.lang} --preset ${vars.preset} --overrides '${vars.overrides}'"

  - name: benchmark-lattice
    help: "Time the loss and gradient beside flash-semicrf and torch-struct (extra: benchmark)"
    script:
      - "python -m project.benchmarks.lattice"
